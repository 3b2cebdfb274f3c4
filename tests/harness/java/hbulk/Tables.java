package hbulk;

import hbulk.Oracle.Request;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.tool.BulkLoadHFilesTool;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hbase.thirdparty.com.google.common.collect.Lists;

/** The oracle's ops that go through the cluster. It connects on first use. */
final class Tables {
  private static final int GETS_PER_CALL = 2000;

  private final Configuration conf;
  private Connection connection;

  Tables(Configuration conf) {
    this.conf = conf;
  }

  static ColumnFamilyDescriptor family(String name, Map<String, String> settings) {
    var family = ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(name));
    settings.forEach(
        (key, value) -> {
          if (key.contains(".")) family.setConfiguration(key, value);
          else family.setValue(key, value);
        });
    return family.build();
  }

  /** Creates a table that is split at the request's rows. */
  void create(Request request) throws IOException {
    var table = TableDescriptorBuilder.newBuilder(TableName.valueOf(request.table));
    request.families.forEach((name, settings) -> table.setColumnFamily(family(name, settings)));
    if (request.settings != null) request.settings.forEach(table::setValue);
    try (Admin admin = connection().getAdmin()) {
      if (request.rows.isEmpty()) {
        admin.createTable(table.build());
      } else {
        admin.createTable(table.build(), request.rowKeys().toArray(byte[][]::new));
      }
    }
  }

  /** Copies a local directory to HDFS, and runs {@code completebulkload} on the copy. */
  void load(Request request) throws Exception {
    FileSystem hdfs = FileSystem.get(conf);
    Path copy = hdfs.makeQualified(new Path("/staging/" + UUID.randomUUID()));
    hdfs.copyFromLocalFile(new Path(request.path), copy);
    // The tool would otherwise rewrite a file that spans regions, and so hide the fault.
    String strict = "-D" + BulkLoadHFilesTool.FAIL_IF_NEED_SPLIT_HFILE + "=true";
    runTool(BulkLoadHFilesTool.class.getName(), List.of(strict, copy.toString(), request.table));
  }

  void runTool(String className, List<String> args) throws Exception {
    Configuration own = new Configuration(conf);
    Tool tool =
        className.equals(BulkLoadHFilesTool.class.getName())
            ? new BulkLoadHFilesTool(own)
            : ReflectionUtils.newInstance(Class.forName(className).asSubclass(Tool.class), own);
    int status = ToolRunner.run(own, tool, args.toArray(String[]::new));
    if (status != 0) throw new IOException(className + " ended with status " + status);
  }

  /** Writes Puts and delete markers in the order given, and may then flush them. */
  void put(Request request) throws IOException {
    try (Table table = table(request);
        Admin admin = connection().getAdmin()) {
      for (KeyValue cell : request.inputCells()) {
        if (CellUtil.isDelete(cell)) {
          table.delete(new Delete(CellUtil.cloneRow(cell)).add(cell));
        } else {
          table.put(new Put(CellUtil.cloneRow(cell)).add(cell));
        }
      }
      if (request.flush) admin.flush(table.getName());
    }
  }

  void get(Request request) throws IOException {
    List<Get> gets = new ArrayList<>();
    for (byte[] row : request.rowKeys()) {
      Get get = new Get(row).readVersions(request.versions);
      if (request.timeRange != null) get.setTimeRange(request.timeRange[0], request.timeRange[1]);
      for (String column : request.columns) {
        byte[][] parts = CellUtil.parseColumn(Bytes.toBytesBinary(column));
        if (parts.length == 1) {
          get.addFamily(parts[0]);
        } else {
          get.addColumn(parts[0], parts[1]);
        }
      }
      gets.add(get);
    }
    try (Table table = table(request);
        Writer out = request.cellWriter()) {
      for (List<Get> batch : Lists.partition(gets, GETS_PER_CALL)) {
        write(out, List.of(table.get(batch)));
      }
    }
  }

  void scan(Request request) throws IOException {
    Scan scan = newScan(request);
    if (request.start != null) scan.withStartRow(Bytes.toBytesBinary(request.start));
    if (request.stop != null) scan.withStopRow(Bytes.toBytesBinary(request.stop));
    try (Table table = table(request);
        ResultScanner results = table.getScanner(scan);
        Writer out = request.cellWriter()) {
      write(out, results);
    }
  }

  /** For each row given, the first row of a scan that starts there. */
  void seek(Request request) throws IOException {
    try (Table table = table(request);
        Writer out = request.cellWriter()) {
      for (byte[] row : request.rowKeys()) {
        try (var results = table.getScanner(newScan(request).withStartRow(row).setOneRowLimit())) {
          write(out, results);
        }
      }
    }
  }

  private static Scan newScan(Request request) throws IOException {
    Scan scan = new Scan().setReversed(request.reverse).setRaw(request.raw);
    if (request.timeRange != null) scan.setTimeRange(request.timeRange[0], request.timeRange[1]);
    return request.raw ? scan.readAllVersions() : scan.readVersions(request.versions);
  }

  private static void write(Writer out, Iterable<Result> results) throws IOException {
    for (Result result : results) {
      if (result.isEmpty()) continue;
      for (Cell cell : result.rawCells()) Cells.write(out, cell);
    }
  }

  private Table table(Request request) throws IOException {
    return connection().getTable(TableName.valueOf(request.table));
  }

  Connection connection() throws IOException {
    if (connection == null) {
      conf.setInt("hbase.client.pause", 10); // Also the step at which it polls for a new table.
      conf.setInt("hbase.client.retries.number", 9); // An unreadable file should fail quickly.
      connection = ConnectionFactory.createConnection(conf);
    }
    return connection;
  }
}
