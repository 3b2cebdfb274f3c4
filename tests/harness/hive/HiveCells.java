import com.google.gson.Gson;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hive.hbase.HBaseSerDe;
import org.apache.hadoop.hive.hbase.PutWritable;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.io.Text;

/**
 * Reads lines with Hive's text SerDe, and turns each into a Put with Hive's HBaseSerDe. It takes one
 * JSON request on standard input, and prints each cell's row, family, qualifier and value in hex.
 */
public final class HiveCells {
  static final class Request {
    Map<String, String> source;
    Map<String, String> target;
    List<String> lines;
  }

  private static Properties propertiesOf(Map<String, String> table) {
    Properties properties = new Properties();
    properties.putAll(table);
    return properties;
  }

  public static void main(String[] arguments) throws Exception {
    PrintStream out = System.out;
    System.setOut(System.err);
    Gson json = new Gson();
    Request request =
        json.fromJson(new InputStreamReader(System.in, StandardCharsets.UTF_8), Request.class);
    LazySimpleSerDe reader = new LazySimpleSerDe();
    reader.initialize(new Configuration(), propertiesOf(request.source));
    HBaseSerDe writer = new HBaseSerDe();
    writer.initialize(new Configuration(), propertiesOf(request.target));
    List<List<String>> cells = new ArrayList<>();
    for (String line : request.lines) {
      Object row = reader.deserialize(new Text(line));
      PutWritable put = (PutWritable) writer.serialize(row, reader.getObjectInspector());
      for (List<Cell> family : put.getPut().getFamilyCellMap().values()) {
        for (Cell cell : family) {
          List<byte[]> parts =
              List.of(
                  CellUtil.cloneRow(cell),
                  CellUtil.cloneFamily(cell),
                  CellUtil.cloneQualifier(cell),
                  CellUtil.cloneValue(cell));
          cells.add(parts.stream().map(HexFormat.of()::formatHex).toList());
        }
      }
    }
    out.println(json.toJson(cells));
  }
}
