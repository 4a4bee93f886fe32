import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.typedbytes.TypedBytesWritableOutput;
import org.apache.hadoop.util.ReflectionUtils;

/** Answers each line "CLASS;HEX;HEX" of one file with "HASH ORDER TYPED TEXT" in another. The last two are in hex. */
public class Judge {
  public static void main(String[] args) throws Exception {
    HexFormat hex = HexFormat.of();
    StringBuilder answers = new StringBuilder();
    for (String line : Files.readAllLines(Path.of(args[0]))) {
      String[] parts = line.split(";", -1);
      var type = Class.forName(parts[0]).asSubclass(WritableComparable.class);
      byte[] a = hex.parseHex(parts[1]), b = hex.parseHex(parts[2]);
      WritableComparable<?> value = ReflectionUtils.newInstance(type, null);
      DataInputBuffer in = new DataInputBuffer();
      in.reset(a, a.length);
      value.readFields(in);
      DataOutputBuffer typed = new DataOutputBuffer();
      new TypedBytesWritableOutput(typed).write(value);
      int order = Integer.signum(WritableComparator.get(type).compare(a, 0, a.length, b, 0, b.length));
      answers.append(value.hashCode() + " " + order + " " + hex.formatHex(typed.getData(), 0, typed.getLength()) + " ");
      answers.append(hex.formatHex(value.toString().getBytes("UTF-8")) + "\n");
    }
    Files.writeString(Path.of(args[1]), answers);
  }
}
