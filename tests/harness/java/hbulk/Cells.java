package hbulk;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.Tag;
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
    String separator = "\t";
    for (Tag tag : PrivateCellUtil.getTags(cell)) {
      String value = Bytes.toStringBinary(Tag.cloneValue(tag)).replace(",", "\\x2C");
      out.write(separator + Byte.toUnsignedInt(tag.getType()) + ":" + value);
      separator = ",";
    }
    out.write('\n');
  }

  private static KeyValue parse(String line) {
    String[] fields = line.split("\t", -1);
    List<Tag> tags = new ArrayList<>();
    for (String tag : fields.length > 6 ? fields[6].split(",") : new String[0]) {
      String[] parts = tag.split(":", 2);
      byte type = (byte) Integer.parseInt(parts[0]);
      tags.add(new ArrayBackedTag(type, Bytes.toBytesBinary(parts[1])));
    }
    return new KeyValue(
        Bytes.toBytesBinary(fields[0]),
        Bytes.toBytesBinary(fields[1]),
        Bytes.toBytesBinary(fields[2]),
        Long.parseLong(fields[3]),
        KeyValue.Type.valueOf(fields[4]),
        Bytes.toBytesBinary(fields[5]),
        tags);
  }
}
