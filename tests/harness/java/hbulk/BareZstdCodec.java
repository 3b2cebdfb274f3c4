package hbulk;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;

/**
 * Stands in for Hadoop's ZStandardCodec, which needs a native libhadoop. Like it, this passes each
 * payload through zstd's streaming calls and adds no framing. It checks our files against that
 * format, not against Hadoop's code. The pooled zlib objects of the base class go unused.
 */
public final class BareZstdCodec extends DefaultCodec {
  @Override
  public CompressionOutputStream createOutputStream(OutputStream sink, Compressor unused) {
    return new CompressionOutputStream(sink) {
      private OutputStream frame;

      @Override
      public void resetState() throws IOException {
        frame = new ZstdOutputStream(new CloseShieldOutputStream(out));
      }

      @Override
      public void write(int b) throws IOException {
        frame.write(b);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        frame.write(bytes, offset, length);
        frame.flush(); // As in any stream, the frame's header goes out before its size is known.
      }

      @Override
      public void finish() throws IOException {
        frame.close();
      }
    };
  }

  @Override
  public CompressionInputStream createInputStream(InputStream source, Decompressor unused)
      throws IOException {
    return new CompressionInputStream(new ZstdInputStream(source)) {
      @Override
      public int read() throws IOException {
        return in.read();
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return in.read(bytes, offset, length);
      }

      @Override
      public void resetState() {}
    };
  }
}
