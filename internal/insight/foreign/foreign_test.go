package foreign_test

import (
	"strings"
	"testing"

	"github.com/rackfold/rackfold/internal/insight/doctor"
	"github.com/rackfold/rackfold/internal/insight/foreign"
)

// These two only start the fuzzer off. TestDoctorOnHadoop has files that Hadoop and Spark wrote.
const (
	sparkLog = `{"Event":"SparkListenerStageSubmitted","Stage Info":{"Stage ID":0,"Stage Name":"scan","Submission Time":1000}}
{"Event":"Other","Stage ID":"not a number"}
{"Event":"SparkListenerTaskEnd","Stage ID":0,"Task End Reason":{"Reason":"Success"},"Task Info":{"Index":1,"Locality":"ANY","Launch Time":1000,"Finish Time":3000},"Task Metrics":{"Input Metrics":{"Bytes Read":9}}}
{"Event":"SparkListenerTaskEnd","Stage ID":0,"Task End Re`

	jobHistory = `Avro-Json
{"type":"record","name":"E","fields":[{"name":"type","type":"string"},{"name":"event","type":[{"type":"map","values":["string","long"]}]}]}
{"type":"JOB_SUBMITTED","event":{"map":{"jobid":{"string":"job_1_0002"}}}}
{"type":"JOB_INITED","event":{"map":{"launchTime":{"long":1000}}}}
{"type":"TASK_STARTED","event":{"map":{"taskid":{"string":"t"},"taskType":{"string":"MAP"},"splitLocations":{"string":"a,b"}}}}
{"type":"MAP_ATTEMPT_STARTED","event":{"map":{"attemptId":{"string":"attempt_1_0002_m_000000_0"},"startTime":{"long":1000},"locality":{"string":"OFF_SWITCH"}}}}
{"type":"MAP_ATTEMPT_FINISHED","event":{"map":{"attemptId":{"string":"attempt_1_0002_m_000000_0"},"taskid":{"string":"t"},"finishTime":{"long":3000}}}}
`
)

func TestTheHistoryOfAJobThatStillRuns(t *testing.T) {
	for label, text := range map[string]string{"stage 0": sparkLog, "job_1_0002": jobHistory} {
		run, err := foreign.Parse(strings.NewReader(text))
		if err != nil || len(run.Jobs) != 1 {
			t.Fatalf("%s: %v, %v", label, run, err)
		}
		if j := run.Jobs[0]; j.Label() != label || j.Seconds() != 2 || j.Locality().OffSwitch != 1 {
			t.Errorf("got %s, %v s, %+v", j.Label(), j.Seconds(), j.Locality())
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sparkLog)
	f.Add(jobHistory)
	f.Fuzz(func(t *testing.T, text string) {
		run, err := foreign.Parse(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, j := range run.Jobs {
			if shown := doctor.Text(doctor.Examine(j, nil)); strings.ContainsAny(shown, "\x1b\r") {
				t.Errorf("a control character reaches the terminal: %q", shown)
			}
		}
	})
}
