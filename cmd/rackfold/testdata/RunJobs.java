import java.io.File;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.SimpleLayout;
import org.apache.log4j.WriterAppender;

/**
 * Runs many Streaming jobs in one JVM. Its arguments are a temporary folder and then, for each job, its
 * folder and a file of its arguments with NULs between them. The status goes in FILE.result, and then
 * the counters or the reason for a failure.
 */
public class RunJobs extends StreamJob {
  public static void main(String[] args) throws Exception {
    System.setProperty("hadoop.tmp.dir", args[0]);
    File here = new File("").getAbsoluteFile();
    for (int i = 1; i < args.length; i += 2) {
      // A JVM cannot change its folder, so the files come to it.
      moveAll(new File(args[i]), here);
      String result = run(args[0], Files.readString(Path.of(args[i + 1])).split("\0", -1));
      Files.writeString(Path.of(args[i + 1] + ".result"), result);
      // A job removes its links only after it has reported its end.
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getClass().getName().endsWith("LocalJobRunner$Job")) {
          thread.join();
        }
      }
      moveAll(here, new File(args[i]));
    }
    System.exit(0);
  }

  static String run(String temp, String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.set("hadoop.tmp.dir", temp);
    conf.set("stream.tmpdir", temp);
    conf.set("mapreduce.jobtracker.staging.root.dir", temp);
    conf.setInt("mapreduce.client.completion.pollinterval", 20);
    conf.setInt("mapreduce.client.progressmonitor.pollinterval", 20);
    conf.setInt("mapreduce.task.io.sort.mb", 8);
    StringWriter warnings = new StringWriter();
    Logger.getRootLogger().removeAllAppenders();
    Logger.getRootLogger().setLevel(Level.WARN);
    Logger.getRootLogger().addAppender(new WriterAppender(new SimpleLayout(), warnings));
    RunJobs job = new RunJobs();
    int status;
    try {
      status = ToolRunner.run(conf, job, args);
    } catch (Exception e) {
      return "1\n" + e; // the status of a JVM whose main throws
    }
    return status + "\n" + (status == 0 ? job.running_.getCounters() : warnings);
  }

  static void moveAll(File from, File to) throws Exception {
    for (File file : from.listFiles()) {
      Files.move(file.toPath(), to.toPath().resolve(file.getName()));
    }
  }
}
