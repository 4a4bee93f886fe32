import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedPartitioner;

/** Answers each line "OPTIONS;SEPARATOR;HEX KEY;HEX KEY" of one file with "PARTITION ORDER" or "refused" in another. */
public class Judge {
  public static void main(String[] args) throws Exception {
    StringBuilder answers = new StringBuilder();
    for (String line : Files.readAllLines(Path.of(args[0]))) {
      String[] parts = line.split(";", -1);
      Configuration conf = new Configuration(false);
      conf.set("mapreduce.partition.keycomparator.options", parts[0]);
      conf.set("mapreduce.partition.keypartitioner.options", parts[0]);
      conf.set("mapreduce.map.output.key.field.separator", parts[1]);
      Text left = new Text(HexFormat.of().parseHex(parts[2])), right = new Text(HexFormat.of().parseHex(parts[3]));
      KeyFieldBasedPartitioner<Text, Text> partitioner = new KeyFieldBasedPartitioner<>();
      KeyFieldBasedComparator<Text, Text> comparator = new KeyFieldBasedComparator<>();
      try {
        partitioner.setConf(conf);
        comparator.setConf(conf);
        int order = compare(comparator, left, right), back = compare(comparator, right, left);
        answers.append(partitioner.getPartition(left, null, 1 << 30) + " " + (order == -back ? order : "any") + "\n");
      } catch (RuntimeException e) {
        answers.append("refused\n");
      }
    }
    Files.writeString(Path.of(args[1]), answers);
  }

  static int compare(KeyFieldBasedComparator<Text, Text> comparator, Text left, Text right) throws Exception {
    DataOutputBuffer both = new DataOutputBuffer();
    left.write(both);
    int middle = both.getLength();
    right.write(both);
    return Integer.signum(comparator.compare(both.getData(), 0, middle, both.getData(), middle, both.getLength() - middle));
  }
}
