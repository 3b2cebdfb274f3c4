package hbulk;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;

/**
 * Compacts and scans a {@link LocalTable} at a chosen time.
 *
 * <p>Arguments: LIFETIME_SECONDS.
 */
public final class Compactions {
  static final class Request {
    String root;
    String cells;
    Map<String, Map<String, String>> families;
    long now;
    long sequenceId;
    int versions;
    boolean major;
  }

  private interface RegionOp {
    Object on(HRegion region, Request request) throws IOException;
  }

  public static void main(String[] args) {
    Service.serve(
        Long.parseLong(args[0]),
        () -> (op, json) -> handle(op, Service.GSON.fromJson(json, Request.class)));
  }

  private static Object handle(String op, Request request) throws IOException {
    return switch (op) {
      case "create" -> new LocalTable(request.root).create(request.families).toUri().getPath();
      case "compact" -> inRegion(request, Compactions::compact);
      case "scan" -> inRegion(request, Compactions::scan);
      case "leave_edit" -> {
        var cell = Cells.read(java.nio.file.Path.of(request.cells)).get(0);
        new LocalTable(request.root).leaveEdit(cell, request.sequenceId);
        yield null;
      }
      default -> throw new IllegalArgumentException("Unknown op " + op);
    };
  }

  private static Object inRegion(Request request, RegionOp op) throws IOException {
    HRegion region = new LocalTable(request.root).open();
    EnvironmentEdgeManager.injectEdge(() -> request.now);
    try {
      return op.on(region, request);
    } finally {
      EnvironmentEdgeManager.reset();
      region.close();
    }
  }

  private static List<String> compact(HRegion region, Request request) throws IOException {
    List<String> files = new ArrayList<>();
    for (HStore store : region.getStores()) {
      files.add(LocalTable.compact(store, request.major).toUri().getPath());
    }
    return files;
  }

  private static Object scan(HRegion region, Request request) throws IOException {
    List<Cell> row = new ArrayList<>();
    try (RegionScanner scanner = region.getScanner(new Scan().readVersions(request.versions));
        Writer out = Files.newBufferedWriter(java.nio.file.Path.of(request.cells))) {
      for (boolean more = true; more; row.clear()) {
        more = scanner.next(row);
        for (Cell cell : row) Cells.write(out, cell);
      }
    }
    return null;
  }
}
