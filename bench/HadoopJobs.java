import java.io.IOException;
import java.io.DataInput;
import java.io.DataOutput;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.InputSampler;
import org.apache.hadoop.mapreduce.lib.partition.TotalOrderPartitioner;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** The benchmark's jobs that Hadoop's examples lack: HadoopJobs [-D key=value] JOB OUT IN... */
public final class HadoopJobs extends Configured implements Tool {
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new HadoopJobs(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf());
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.setInputPaths(job, args[2]);
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    switch (args[0]) {
      case "sort" -> {
        job.setPartitionerClass(TotalOrderPartitioner.class);
        TotalOrderPartitioner.setPartitionFile(job.getConfiguration(), new Path("cuts"));
        InputSampler.writePartitionFile(job, new InputSampler.SplitSampler<Text, Text>(Math.max(200, 20 * job.getNumReduceTasks())));
      }
      case "secondarysort" -> {
        job.setMapperClass(ByTime.class);
        job.setReducerClass(Rank.class);
        job.setMapOutputKeyClass(Numbered.class);
      }
      case "join" -> {
        MultipleInputs.addInputPath(job, new Path(args[2]), KeyValueTextInputFormat.class, Left.class);
        MultipleInputs.addInputPath(job, new Path(args[3]), KeyValueTextInputFormat.class, Right.class);
        job.setReducerClass(Join.class);
        job.setMapOutputKeyClass(Numbered.class);
      }
      default -> throw new IllegalArgumentException("no job " + args[0]);
    }
    if (job.getMapOutputKeyClass() == Numbered.class) {
      job.setSortComparatorClass(ByTextAndNumber.class);
      job.setGroupingComparatorClass(ByText.class);
    }
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** A key whose text picks the reducer and the group, and whose number orders the group. */
  public static final class Numbered implements WritableComparable<Numbered> {
    final Text text = new Text();
    long number;

    Numbered of(Text text, long number) {
      this.text.set(text);
      this.number = number;
      return this;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      text.write(out);
      out.writeLong(number);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      text.readFields(in);
      number = in.readLong();
    }

    @Override
    public int compareTo(Numbered other) {
      int order = text.compareTo(other.text);
      return order != 0 ? order : Long.compare(number, other.number);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  /** Compares stored keys, so that none is decoded for the sort. */
  public static class ByText extends WritableComparator {
    @Override
    public int compare(byte[] a, int atA, int lenA, byte[] b, int atB, int lenB) {
      int skipA = WritableUtils.decodeVIntSize(a[atA]), skipB = WritableUtils.decodeVIntSize(b[atB]);
      return compareBytes(a, atA + skipA, lenA - skipA - 8, b, atB + skipB, lenB - skipB - 8);
    }
  }

  public static final class ByTextAndNumber extends ByText {
    @Override
    public int compare(byte[] a, int atA, int lenA, byte[] b, int atB, int lenB) {
      int order = super.compare(a, atA, lenA, b, atB, lenB);
      return order != 0 ? order : Long.compare(readLong(a, atA + lenA - 8), readLong(b, atB + lenB - 8));
    }
  }

  public static final class ByTime extends Mapper<Text, Text, Numbered, Text> {
    private final Numbered key = new Numbered();
    private final Text nothing = new Text();

    @Override
    protected void map(Text url, Text rest, Context context) throws IOException, InterruptedException {
      String fields = rest.toString();
      context.write(key.of(url, Long.parseLong(fields, 0, fields.indexOf('\t'), 10)), nothing);
    }
  }

  public static final class Rank extends Reducer<Numbered, Text, Text, Text> {
    private final Text line = new Text();

    @Override
    protected void reduce(Numbered key, Iterable<Text> visits, Context context) throws IOException, InterruptedException {
      long rank = 0;
      for (Text unused : visits) {
        line.set(++rank + "\t" + key.number);
        context.write(key.text, line);
      }
    }
  }

  public static class Right extends Mapper<Text, Text, Numbered, Text> {
    private final Numbered key = new Numbered();
    long side;

    @Override
    protected void map(Text id, Text rest, Context context) throws IOException, InterruptedException {
      context.write(key.of(id, side), rest);
    }
  }

  public static final class Left extends Right {
    public Left() {
      side = 1;
    }
  }

  public static final class Join extends Reducer<Numbered, Text, Text, Text> {
    private static final byte[] TAB = {'\t'};
    private final List<byte[]> rights = new ArrayList<>();
    private final Text line = new Text();

    @Override
    protected void reduce(Numbered key, Iterable<Text> rests, Context context) throws IOException, InterruptedException {
      rights.clear();
      for (Text rest : rests) {
        if (key.number == 0) {
          rights.add(rest.copyBytes());
          continue;
        }
        for (byte[] right : rights) {
          line.set(rest);
          line.append(TAB, 0, 1);
          line.append(right, 0, right.length);
          context.write(key.text, line);
        }
      }
    }
  }
}
