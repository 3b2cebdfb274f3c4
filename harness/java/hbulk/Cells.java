package hbulk;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.util.Bytes;

/** The {@code cells} text format, escaped by HBase's own routines. */
final class Cells {
  private Cells() {}

  static List<KeyValue> read(Path path) throws IOException {
    return Files.readAllLines(path).stream().map(Cells::parse).toList();
  }

  static void write(Writer out, Cell cell) throws IOException {
    out.write(
        String.join(
            "\t",
            Bytes.toStringBinary(CellUtil.cloneRow(cell)),
            Bytes.toStringBinary(CellUtil.cloneFamily(cell)),
            Bytes.toStringBinary(CellUtil.cloneQualifier(cell)),
            Long.toString(cell.getTimestamp()),
            cell.getType().name(),
            Bytes.toStringBinary(CellUtil.cloneValue(cell))));
    out.write('\n');
  }

  private static KeyValue parse(String line) {
    String[] fields = line.split("\t", -1);
    return new KeyValue(
        Bytes.toBytesBinary(fields[0]),
        Bytes.toBytesBinary(fields[1]),
        Bytes.toBytesBinary(fields[2]),
        Long.parseLong(fields[3]),
        KeyValue.Type.valueOf(fields[4]),
        Bytes.toBytesBinary(fields[5]));
  }
}
