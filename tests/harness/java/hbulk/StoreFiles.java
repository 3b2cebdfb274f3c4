package hbulk;

import hbulk.Oracle.Request;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.fs.HFileSystem;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.FixedFileTrailer;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.regionserver.StoreFileScanner;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The oracle's ops on one local HFile. It is opened as a region server opens it, through {@link
 * HFileSystem}, because readers on a plain file system never look at checksums.
 */
final class StoreFiles {
  private final Configuration conf;

  StoreFiles(Configuration base) {
    conf = new Configuration(base);
    conf.set("fs.defaultFS", "file:///");
  }

  void write(Request request) throws IOException {
    request.layout.write(conf, new Path(request.path), request.inputCells());
  }

  /** Every cell in order; in reverse, the first cell of every row from the last to the first. */
  void scan(Request request) throws IOException {
    try (Opened file = open(request);
        Writer out = request.cellWriter()) {
      StoreFileScanner scanner = file.scanner();
      if (request.reverse) {
        boolean more = scanner.seekToLastRow();
        for (; more; more = scanner.seekToPreviousRow(scanner.peek())) {
          Cells.write(out, scanner.peek());
        }
      } else {
        scanner.seek(KeyValue.LOWESTKEY);
        for (Cell cell; (cell = scanner.next()) != null; ) Cells.write(out, cell);
      }
    }
  }

  /** For each row given, the first cell at or after it; in reverse, of the row at or before it. */
  void seek(Request request) throws IOException {
    try (Opened file = open(request);
        Writer out = request.cellWriter()) {
      StoreFileScanner scanner = file.scanner();
      for (byte[] row : request.rowKeys()) {
        KeyValue key = KeyValueUtil.createFirstOnRow(row);
        if (request.reverse ? scanner.backwardSeek(key) : scanner.seek(key)) {
          Cells.write(out, scanner.peek());
        }
      }
    }
  }

  /** For each cell given, where a seek to its whole key lands. */
  void find(Request request) throws IOException {
    try (Opened file = open(request);
        Writer out = request.cellWriter()) {
      for (KeyValue key : request.inputCells()) {
        if (file.scanner().seek(key)) Cells.write(out, file.scanner().peek());
      }
    }
  }

  /**
   * For each row given, whether a Get would look into the file: key range and bloom filter. The
   * request's columns, if any, hold a qualifier for each row.
   */
  List<Boolean> bloom(Request request) throws Exception {
    try (Opened file = open(request)) {
      StoreFileReader reader = file.store().getReader();
      var passesBloom =
          StoreFileReader.class.getDeclaredMethod("passesBloomFilter", Scan.class, SortedSet.class);
      passesBloom.setAccessible(true);
      // Without a bloom the method only bumps a metric, which a file outside a store lacks.
      boolean noBloom = reader.getBloomFilterType() == BloomType.NONE;
      List<Boolean> passes = new ArrayList<>();
      for (byte[] row : request.rowKeys()) {
        Scan scan = new Scan(new Get(row));
        SortedSet<byte[]> columns = new TreeSet<>(Bytes.BYTES_COMPARATOR);
        if (!request.columns.isEmpty()) {
          columns.add(Bytes.toBytesBinary(request.columns.get(passes.size())));
        }
        boolean inRange = reader.passesKeyRangeFilter(scan);
        passes.add(inRange && (noBloom || (Boolean) passesBloom.invoke(reader, scan, columns)));
      }
      return passes;
    }
  }

  Map<String, Object> describe(Request request) throws IOException {
    try (Opened file = open(request)) {
      HFile.Reader reader = file.store().getReader().getHFileReader();
      FixedFileTrailer trailer = reader.getTrailer();
      Map<String, String> info = new TreeMap<>();
      reader
          .getHFileInfo()
          .forEach((key, value) -> info.put(Bytes.toString(key), HexFormat.of().formatHex(value)));
      Map<String, Object> facts = new TreeMap<>();
      facts.put("cells", trailer.getEntryCount());
      facts.put("index_levels", trailer.getNumDataIndexLevels());
      facts.put("compression", trailer.getCompressionCodec().name());
      facts.put("encoding", reader.getDataBlockEncoding().name());
      facts.put("bloom", file.store().getReader().getBloomFilterType().name());
      facts.put("bloom_keys", file.store().getReader().getFilterEntries());
      facts.put("first_row", row(reader.getFirstKey()));
      facts.put("mid_row", row(reader.midKey()));
      facts.put("last_row", row(reader.getLastKey()));
      facts.put("info", info);
      return facts;
    }
  }

  private static String row(Optional<Cell> key) {
    return key.map(cell -> Bytes.toStringBinary(CellUtil.cloneRow(cell))).orElse("");
  }

  private record Opened(HStoreFile store, StoreFileScanner scanner) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      scanner.close();
      store.closeStoreFile(true);
    }
  }

  private Opened open(Request request) throws IOException {
    // Unless its family asks for a bloom filter, a file's own is not loaded.
    var store =
        new HStoreFile(
            new HFileSystem(conf, true),
            new Path(request.path),
            conf,
            new CacheConfig(conf),
            BloomType.ROW,
            true);
    store.initReader();
    return new Opened(store, store.getPreadScanner(false, Long.MAX_VALUE, 0, false));
  }
}
