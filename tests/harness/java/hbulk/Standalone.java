package hbulk;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.master.HMaster;

/**
 * HBase as it runs out of the box: {@code hbase master start}, on the local file system.
 *
 * <p>Arguments: LIFETIME_SECONDS DATA_DIR CONF_DIR. CONF_DIR must be on the classpath.
 */
public final class Standalone {
  private Standalone() {}

  public static void main(String[] args) {
    Service.serve(
        Long.parseLong(args[0]),
        () -> {
          Map<String, String> addresses = start(Path.of(args[1]), Path.of(args[2]));
          return (op, request) -> addresses;
        });
  }

  private static Map<String, String> start(Path dataDir, Path confDir) throws Exception {
    String zookeeperPort = Integer.toString(Loopback.freePort());
    Map<String, String> site = new TreeMap<>(Loopback.settings());
    site.putAll(
        Map.of(
            "hbase.rootdir", "file://" + Files.createDirectories(dataDir).resolve("hbase"),
            "hbase.tmp.dir", dataDir.resolve("tmp").toString(),
            "hbase.fs.tmp.dir", dataDir.resolve("fs-tmp").toString(),
            "hbase.zookeeper.property.clientPort", zookeeperPort,
            "hbase.master.port", Integer.toString(Loopback.freePort()),
            "hbase.regionserver.port", Integer.toString(Loopback.freePort()),
            "hbase.unsafe.stream.capability.enforce", "false"));
    Loopback.writeSite(confDir.resolve("hbase-site.xml"), site);
    new Thread(() -> HMaster.main(new String[] {"start"})).start();
    try (Connection connection = ConnectionFactory.createConnection()) {
      connection.getAdmin().listNamespaces(); // It retries until the master is ready.
    }
    return Map.of(
        "zookeeper", Loopback.ADDRESS + ":" + zookeeperPort, "rootdir", site.get("hbase.rootdir"));
  }
}
