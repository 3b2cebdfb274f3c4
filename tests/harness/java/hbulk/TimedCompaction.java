package hbulk;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.regionserver.HStore;

/**
 * Times HBase's major compaction of one store, and nothing else: not the start of the JVM, the
 * opening of the region or the commit. Later rounds run on warm code, as in a region server.
 *
 * <p>Arguments: ROOT_DIR OUTPUT FACTS ROUNDS COMPRESSION ENCODING FILE... The files are of the
 * family d. ROOT_DIR must be new. FACTS gets the fastest round's seconds and the cells written.
 */
public final class TimedCompaction {
  private TimedCompaction() {}

  public static void main(String[] args) {
    int status = 0;
    try {
      run(args);
    } catch (Throwable e) {
      e.printStackTrace();
      status = 1;
    }
    Runtime.getRuntime().halt(status); // An open region has threads that would keep the JVM.
  }

  private static void run(String[] args) throws Exception {
    LocalTable table = new LocalTable(args[0]);
    var settings = Map.of("COMPRESSION", args[4], "DATA_BLOCK_ENCODING", args[5]);
    Path directory = Path.of(table.create(Map.of("d", settings)).toUri().getPath(), "d");
    for (int i = 6; i < args.length; i++) {
      String name = UUID.randomUUID().toString().replace("-", "") + "_SeqId_" + i + "_";
      Files.createLink(directory.resolve(name), Path.of(args[i]));
    }
    HStore store = table.open().getStores().get(0);
    long best = Long.MAX_VALUE;
    for (int round = Integer.parseInt(args[3]); round > 0; round--) {
      Files.deleteIfExists(Path.of(args[1])); // No round pays for the dirty pages of another.
      long start = System.nanoTime();
      String made = LocalTable.compact(store, true).toUri().getPath();
      best = Math.min(best, System.nanoTime() - start);
      Files.move(Path.of(made), Path.of(args[1]));
    }
    var output = new org.apache.hadoop.fs.Path(args[1]);
    var reader = HFile.createReader(store.getFileSystem(), output, HBaseConfiguration.create());
    Files.writeString(Path.of(args[2]), best / 1e9 + " " + reader.getEntries());
  }
}
