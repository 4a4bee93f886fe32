import java.io.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** Reads each FILE in splits, and writes its records to FILE.again with the same compression. */
public class Rewrite {
  static final long SPLIT = 70_000;

  public static void main(String[] files) throws Exception {
    var conf = new Configuration();
    conf.setInt("io.seqfile.compress.blocksize", 50_000);
    var task = new TaskAttemptContextImpl(conf, new TaskAttemptID());
    var metadata = new SequenceFile.Metadata();
    metadata.set(new Text("made by"), new Text("Hadoop"));
    for (String file : files) {
      try (var header = new SequenceFile.Reader(conf, SequenceFile.Reader.file(new Path(file)));
          var out = SequenceFile.createWriter(conf, Writer.file(new Path(file + ".again")),
              Writer.keyClass(header.getKeyClass()), Writer.valueClass(header.getValueClass()),
              Writer.compression(header.getCompressionType(), header.getCompressionCodec()),
              Writer.metadata(metadata))) {
        for (long start = 0; start < new File(file).length(); start += SPLIT) {
          try (var in = new SequenceFileRecordReader<Writable, Writable>()) {
            in.initialize(new FileSplit(new Path(file), start, SPLIT, null), task);
            while (in.nextKeyValue()) {
              out.append(in.getCurrentKey(), in.getCurrentValue());
            }
          }
        }
      } catch (Exception e) {
        throw new IOException(file, e);
      }
    }
  }
}
