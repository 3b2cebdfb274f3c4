package hbulk;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/**
 * HBase with two region servers on HDFS, in one JVM and on loopback alone.
 *
 * <p>Arguments: LIFETIME_SECONDS DATA_DIR CONF_DIR [S3A_ROOT]. Clients' settings are written to
 * CONF_DIR. With S3A_ROOT the tables live there, and only the logs on HDFS.
 */
public final class Cluster {
  private static final String ZSTD = "org.apache.hadoop.hbase.io.compress.zstd.ZstdCodec";
  // By default an HDFS client sleeps 400 ms if it closes a file before its last block is reported.
  private static final Map<String, String> QUICK_CLOSE =
      Map.of(
          "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "2",
          "dfs.client.block.write.locateFollowingBlock.retries", "13");

  private final HBaseTestingUtility util;
  private final Map<String, String> addresses;

  public static void main(String[] args) {
    String s3aRoot = args.length > 3 ? args[3] : null;
    Service.serve(
        Long.parseLong(args[0]), () -> new Cluster(args[1], Path.of(args[2]), s3aRoot)::handle);
  }

  private Cluster(String dataDir, Path confDir, String s3aRoot) throws Exception {
    System.setProperty(HBaseTestingUtility.BASE_TEST_DIRECTORY_KEY, dataDir);
    util = new HBaseTestingUtility();
    tune(util.getConfiguration());
    if (s3aRoot == null) {
      util.startMiniCluster(1, 2, 1); // One master, two region servers and one DataNode.
    } else {
      startOnS3(s3aRoot);
    }
    util.getAdmin().balancerSwitch(false, false); // A region moves only when a test moves it.
    addresses = describe(util, confDir);
  }

  /** The testing utility's own start would put the root on HDFS. */
  private void startOnS3(String root) throws Exception {
    String hdfs = util.startMiniDFSCluster(1).getURI().toString();
    util.startMiniZKCluster();
    Configuration conf = util.getConfiguration();
    conf.set("hbase.rootdir", root);
    conf.set("hbase.wal.dir", hdfs + "/wal"); // S3 cannot make part of a file durable.
    conf.set("hbase.fs.tmp.dir", hdfs + "/tmp");
    conf.set("hbase.store.file-tracker.impl", "FILE");
    conf.setInt("hbase.master.wait.on.regionservers.mintostart", 2);
    conf.setInt("hbase.master.wait.on.regionservers.maxtostart", 2);
    var hbase = new MiniHBaseCluster(conf, 1, 2);
    util.setHBaseCluster(hbase);
    if (!hbase.waitForActiveAndReadyMaster(180_000)) {
      throw new IllegalStateException("The master did not start");
    }
  }

  static void tune(Configuration conf) {
    Loopback.settings().forEach(conf::set);
    conf.set("hbase.wal.provider", "filesystem");
    conf.setBoolean("hbase.hstore.bulkload.verify", !Boolean.getBoolean("hbulk.timed"));
    // Reads must be served from the loaded files, not from HBase's rewrite of them.
    conf.setBoolean("hbase.regionserver.compaction.enabled", false);
    conf.setInt("hbase.hstore.blockingStoreFiles", 1000);
    // These two waits gather regions into batches, and are paid for every new table.
    conf.setInt("hbase.assignment.dispatch.wait.msec", 5);
    conf.setInt("hbase.procedure.remote.dispatcher.delay.msec", 5);
    // And these are paid for every move, every dead server and every snapshot.
    conf.setInt("hbase.master.event.waiting.time", 10);
    conf.setInt("hbase.lease.recovery.first.pause", 100);
    conf.setInt("hbase.lease.recovery.pause", 100);
    conf.setInt("hbase.snapshot.master.wakeMillis", 20);
    conf.setInt("hbase.snapshot.region.wakefrequency", 20);
    QUICK_CLOSE.forEach(conf::set);
    if (!Boolean.getBoolean("hbulk.otherRelease")) {
      conf.set(Compression.ZSTD_CODEC_CLASS_KEY, ZSTD); // Needs no libhadoop.
      Compression.Algorithm.ZSTD.reload(conf);
    }
  }

  private Object handle(String op, JsonObject request) throws Exception {
    Function<String, String> text = name -> request.get(name).getAsString();
    switch (op) {
      case "addresses":
        return addresses;
      case "checksum_failures":
        return HFile.getChecksumFailuresCount();
      case "thrift":
        return Gateway.start(util.getConfiguration(), text.apply("options"));
      case "start_server":
        var started = util.getHBaseCluster().startRegionServerAndWait(60_000);
        return started.getRegionServer().getServerName().toString();
      case "kill_server":
        ServerName server = ServerName.valueOf(text.apply("server"));
        util.getHBaseCluster().killRegionServer(server);
        util.getHBaseCluster().waitForRegionServerToStop(server, 60_000);
        return null;
      case "stumble":
        return Stumble.arm(text.apply("how"));
      default:
        throw new IllegalArgumentException("Unknown op " + op);
    }
  }

  /** Writes the site files for clients, and returns the addresses. */
  static Map<String, String> describe(HBaseTestingUtility util, Path confDir) throws Exception {
    Configuration conf = util.getConfiguration();
    String zookeeperPort = Integer.toString(util.getZkCluster().getClientPort());
    String hdfs = util.getDFSCluster().getURI().toString();
    int webPort = util.getDFSCluster().getNameNode().getHttpAddress().getPort();
    String webHdfs = Loopback.ADDRESS + ":" + webPort;
    String master = util.getHBaseCluster().getMaster().getServerName().getAddress().toString();
    Files.createDirectories(confDir);
    Loopback.writeSite(confDir.resolve("core-site.xml"), Map.of("fs.defaultFS", hdfs));
    Map<String, String> hdfsSite = new TreeMap<>(QUICK_CLOSE);
    hdfsSite.putAll(Map.of("dfs.namenode.http-address", webHdfs, "dfs.replication", "1"));
    Loopback.writeSite(confDir.resolve("hdfs-site.xml"), hdfsSite);
    Loopback.writeSite(
        confDir.resolve("hbase-site.xml"),
        Map.of(
            Compression.ZSTD_CODEC_CLASS_KEY, ZSTD,
            "hbase.rootdir", conf.get("hbase.rootdir"),
            "hbase.zookeeper.quorum", Loopback.ADDRESS,
            "hbase.zookeeper.property.clientPort", zookeeperPort));
    return Map.of(
        "zookeeper", Loopback.ADDRESS + ":" + zookeeperPort,
        "master", master,
        "hdfs", hdfs,
        "webhdfs", webHdfs,
        "rootdir", conf.get("hbase.rootdir"));
  }
}
