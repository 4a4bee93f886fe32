import java.io.*;
import java.nio.file.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.*;

/** Expands each FILE with the codec of its suffix into FILE.plain, and compresses that into FILE.again. */
public class Recode {
  public static void main(String[] files) throws IOException {
    var factory = new CompressionCodecFactory(new Configuration());
    for (String file : files) {
      CompressionCodec codec = factory.getCodec(new org.apache.hadoop.fs.Path(file));
      byte[] plain;
      try (var in = codec.createInputStream(new FileInputStream(file))) {
        plain = in.readAllBytes();
      }
      Files.write(Path.of(file + ".plain"), plain);
      try (var out = codec.createOutputStream(new FileOutputStream(file + ".again"))) {
        // A short write makes a block of one chunk, and a long one a block of several.
        int head = Math.min(plain.length, 1000);
        out.write(plain, 0, head);
        out.write(plain, head, plain.length - head);
      }
    }
  }
}
