package hbulk;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.RegionSplitter;

/**
 * Answers questions with HBase's own code: see {@link Tables}, {@link Administration} and {@link
 * StoreFiles}.
 *
 * <p>Arguments: LIFETIME_SECONDS. The cluster is the one whose settings are on the classpath.
 */
public final class Oracle {
  /** The arguments of every op. Keys are escaped as in HBase's shell; cells travel in files. */
  static final class Request {
    String table;
    String path;
    String cells;
    String input;
    String tool;
    String algorithm;
    String start;
    String stop;
    String server;
    String snapshot;
    List<String> args;
    List<String> rows;
    List<String> columns;
    Map<String, Map<String, String>> families;
    Map<String, String> settings;
    FileMaker layout;
    long[] timeRange;
    int versions = 1;
    int regions;
    boolean reverse;
    boolean raw;
    boolean flush;

    List<byte[]> rowKeys() {
      return rows.stream().map(Bytes::toBytesBinary).toList();
    }

    List<KeyValue> inputCells() throws IOException {
      return Cells.read(Path.of(input));
    }

    Writer cellWriter() throws IOException {
      return Files.newBufferedWriter(Path.of(cells));
    }
  }

  private final Configuration conf = HBaseConfiguration.create();
  private final Tables tables = new Tables(conf);
  private final Administration administration = new Administration(conf, tables);
  private final StoreFiles files = new StoreFiles(conf);

  public static void main(String[] args) {
    Service.serve(
        Long.parseLong(args[0]),
        () -> {
          Oracle oracle = new Oracle();
          return (op, json) -> oracle.handle(op, Service.GSON.fromJson(json, Request.class));
        });
  }

  private Object handle(String op, Request request) throws Exception {
    switch (op) {
      case "create" -> tables.create(request);
      case "load" -> tables.load(request);
      case "run_tool" -> tables.runTool(request.tool, request.args);
      case "put" -> tables.put(request);
      case "get" -> tables.get(request);
      case "scan" -> tables.scan(request);
      case "seek" -> tables.seek(request);
      case "file_scan" -> files.scan(request);
      case "file_seek" -> files.seek(request);
      case "file_find" -> files.find(request);
      case "file_write" -> files.write(request);
      default -> {
        return value(op, request);
      }
    }
    return null;
  }

  private Object value(String op, Request request) throws Exception {
    return switch (op) {
      case "file_bloom" -> files.bloom(request);
      case "file_describe" -> files.describe(request);
      case "checksum_failures" -> HFile.getAndResetChecksumFailuresCount();
      case "load_codec" -> loadCodec(request);
      case "splits" -> splits(request);
      default -> administration.handle(op, request);
    };
  }

  /** Chooses an algorithm's class anew, as if the settings were in hbase-site.xml, and names it. */
  private String loadCodec(Request request) {
    Configuration site = new Configuration(conf);
    request.settings.forEach(site::set);
    return Compression.Algorithm.valueOf(request.algorithm).reload(site).getClass().getName();
  }

  private List<String> splits(Request request) throws IOException {
    var algorithm = RegionSplitter.newSplitAlgoInstance(conf, request.algorithm);
    if (request.start != null) algorithm.setFirstRow(request.start);
    if (request.stop != null) algorithm.setLastRow(request.stop);
    return Arrays.stream(algorithm.split(request.regions)).map(Bytes::toStringBinary).toList();
  }
}
