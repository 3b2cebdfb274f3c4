package hbulk;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/**
 * Takes triples of a source, a target and the size of each write, and compresses each source with
 * the codec that Hadoop chooses for the target's name.
 */
public final class CompressText {
  private CompressText() {}

  public static void main(String[] args) throws Exception {
    var codecs = new CompressionCodecFactory(new Configuration());
    for (int i = 0; i < args.length; i += 3) {
      byte[] text = Files.readAllBytes(Path.of(args[i]));
      int step = Integer.parseInt(args[i + 2]);
      var codec = codecs.getCodec(new org.apache.hadoop.fs.Path(args[i + 1]));
      try (var out = codec.createOutputStream(Files.newOutputStream(Path.of(args[i + 1])))) {
        for (int at = 0; at < text.length; at += step) {
          out.write(text, at, Math.min(step, text.length - at));
        }
      }
    }
  }
}
