package hbulk;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.StartMiniClusterOption;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.compress.zstd.ZstdCodec;
import org.apache.hadoop.hbase.io.hfile.HFile;

/**
 * HBase with two region servers on HDFS, in one JVM and on loopback alone.
 *
 * <p>Arguments: LIFETIME_SECONDS DATA_DIR CONF_DIR. Clients' settings are written to CONF_DIR.
 */
public final class Cluster {
  private static final String LOOPBACK = "127.0.0.1";
  // By default an HDFS client sleeps 400 ms if it closes a file before its last block is reported.
  private static final Map<String, String> QUICK_CLOSE =
      Map.of(
          "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "2",
          "dfs.client.block.write.locateFollowingBlock.retries", "13");

  private Cluster() {}

  public static void main(String[] args) {
    Service.serve(
        Long.parseLong(args[0]),
        () -> {
          Map<String, String> addresses = start(args[1], Path.of(args[2]));
          return (op, request) ->
              switch (op) {
                case "addresses" -> addresses;
                case "checksum_failures" -> HFile.getChecksumFailuresCount();
                default -> throw new IllegalArgumentException("Unknown op " + op);
              };
        });
  }

  private static Map<String, String> start(String dataDir, Path confDir) throws Exception {
    System.setProperty(HBaseTestingUtility.BASE_TEST_DIRECTORY_KEY, dataDir);
    HBaseTestingUtility util = new HBaseTestingUtility();
    Configuration conf = util.getConfiguration();
    conf.set("hbase.master.hostname", "localhost");
    conf.set("hbase.unsafe.regionserver.hostname", "localhost");
    conf.set("hbase.zookeeper.quorum", "localhost");
    conf.set("hbase.master.ipc.address", LOOPBACK);
    conf.set("hbase.regionserver.ipc.address", LOOPBACK);
    conf.set("hbase.zookeeper.property.clientPortAddress", LOOPBACK);
    conf.setInt("hbase.master.info.port", -1);
    conf.setInt("hbase.regionserver.info.port", -1);
    conf.set("hbase.wal.provider", "filesystem");
    conf.setBoolean("hbase.hstore.bulkload.verify", true);
    // Reads must be served from the loaded files, not from HBase's rewrite of them.
    conf.setBoolean("hbase.regionserver.compaction.enabled", false);
    conf.setInt("hbase.hstore.blockingStoreFiles", 1000);
    // These two waits gather regions into batches, and are paid for every new table.
    conf.setInt("hbase.assignment.dispatch.wait.msec", 5);
    conf.setInt("hbase.procedure.remote.dispatcher.delay.msec", 5);
    QUICK_CLOSE.forEach(conf::set);
    conf.set(Compression.ZSTD_CODEC_CLASS_KEY, ZstdCodec.class.getName()); // Needs no libhadoop.
    Compression.Algorithm.ZSTD.reload(conf);
    util.startMiniCluster(
        StartMiniClusterOption.builder().numRegionServers(2).numDataNodes(1).build());

    String zookeeperPort = Integer.toString(util.getZkCluster().getClientPort());
    String hdfs = util.getDFSCluster().getURI().toString();
    String webHdfs = LOOPBACK + ":" + util.getDFSCluster().getNameNode().getHttpAddress().getPort();
    String master = util.getHBaseCluster().getMaster().getServerName().getAddress().toString();
    Files.createDirectories(confDir);
    write(confDir.resolve("core-site.xml"), Map.of("fs.defaultFS", hdfs));
    Map<String, String> hdfsSite = new TreeMap<>(QUICK_CLOSE);
    hdfsSite.putAll(Map.of("dfs.namenode.http-address", webHdfs, "dfs.replication", "1"));
    write(confDir.resolve("hdfs-site.xml"), hdfsSite);
    write(
        confDir.resolve("hbase-site.xml"),
        Map.of(
            Compression.ZSTD_CODEC_CLASS_KEY, ZstdCodec.class.getName(),
            "hbase.rootdir", conf.get("hbase.rootdir"),
            "hbase.zookeeper.quorum", LOOPBACK,
            "hbase.zookeeper.property.clientPort", zookeeperPort));
    return Map.of(
        "zookeeper", LOOPBACK + ":" + zookeeperPort,
        "master", master,
        "hdfs", hdfs,
        "webhdfs", webHdfs);
  }

  private static void write(Path path, Map<String, String> settings) throws IOException {
    Configuration conf = new Configuration(false);
    settings.forEach(conf::set);
    try (OutputStream out = Files.newOutputStream(path)) {
      conf.writeXml(out);
    }
  }
}
