package hbulk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Writes a TSV file as Puts, with a {@code BufferedMutator} on every core, and flushes the table so
 * that it ends in files as a bulk load does. It trusts its input, as {@link JavaWriter} does.
 *
 * <p>Arguments: INPUT TABLE FAMILY QUALIFIER,... TIMESTAMP.
 */
public final class JavaPuts {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int BUFFER_BYTES = 8 << 20;

  private final byte[] text;
  private final TableName table;
  private final byte[] family;
  private final byte[][] qualifiers;
  private final long timestamp;

  private JavaPuts(String[] args) throws IOException {
    text = Files.readAllBytes(Path.of(args[0]));
    table = TableName.valueOf(args[1]);
    family = Bytes.toBytes(args[2]);
    qualifiers = Bytes.toByteArrays(args[3].split(","));
    timestamp = Long.parseLong(args[4]);
  }

  public static void main(String[] args) throws IOException {
    JavaPuts job = new JavaPuts(args);
    try (Connection connection = ConnectionFactory.createConnection()) {
      IntStream.range(0, CORES).parallel().forEach(core -> job.write(connection, core));
      connection.getAdmin().flush(job.table);
    }
  }

  private void write(Connection connection, int core) {
    var params = new BufferedMutatorParams(table).writeBufferSize(BUFFER_BYTES);
    try (var mutator = connection.getBufferedMutator(params)) {
      for (int at = shareStart(core), end = shareStart(core + 1); at < end; ) {
        byte[] row = Arrays.copyOfRange(text, at, fieldEnd(at));
        at += row.length + 1;
        Put put = new Put(row, true);
        for (byte[] name : qualifiers) {
          int length = fieldEnd(at) - at;
          put.add(
              new KeyValue(
                  row, 0, row.length, family, 0, family.length, name, 0, name.length,
                  timestamp, KeyValue.Type.Put, text, at, length));
          at += length + 1;
        }
        mutator.mutate(put);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int shareStart(int core) {
    int at = (int) ((long) text.length * core / CORES);
    while (at > 0 && text[at - 1] != '\n') at++;
    return at;
  }

  private int fieldEnd(int at) {
    while (text[at] != '\t' && text[at] != '\n') at++;
    return at;
  }
}
