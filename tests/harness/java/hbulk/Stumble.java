package hbulk;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.coprocessor.CoreCoprocessor;
import org.apache.hadoop.hbase.coprocessor.HasRegionServerServices;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.util.Threads;

/**
 * Makes a server stumble inside a bulk load, where no proxy reaches: it has renamed one file into
 * the region, and has yet to open that file and to rename the rest.
 */
@CoreCoprocessor
public final class Stumble implements RegionCoprocessor, RegionObserver {
  private static final AtomicReference<String> NEXT = new AtomicReference<>("");

  /** For the next file alone: "pause", "fail", "die", or nothing. Returns what it replaces. */
  static String arm(String how) {
    return NEXT.getAndSet(how);
  }

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void postCommitStoreFile(
      ObserverContext<RegionCoprocessorEnvironment> context, byte[] family, Path from, Path to)
      throws IOException {
    String how = arm("");
    if (how.equals("pause")) Threads.sleepWithoutInterrupt(500);
    if (how.equals("die")) {
      var server = ((HasRegionServerServices) context.getEnvironment()).getRegionServerServices();
      server.abort("Told to die");
    }
    if (how.equals("die") || how.equals("fail")) throw new IOException("Told to " + how);
  }
}
