package hbulk;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.net.StandardSocketFactory;

/**
 * HBase on several hosts, each of which is a loopback address. Three hosts have a DataNode and a
 * region server. The clients' host has only a DataNode. A block has one replica.
 *
 * <p>Arguments: LIFETIME_SECONDS DATA_DIR CONF_DIR. Clients' settings are written to CONF_DIR.
 */
public final class SpreadCluster {
  private static final List<String> HOSTS = List.of("127.0.0.2", "127.0.0.3", "127.0.0.4");

  /** The NameNode takes a DataNode's host from the address that its connections come from. */
  public static final class FromOwnHost extends StandardSocketFactory implements Configurable {
    private Configuration conf;

    @Override
    public void setConf(Configuration conf) {
      this.conf = conf;
    }

    @Override
    public Configuration getConf() {
      return conf;
    }

    @Override
    public Socket createSocket() throws IOException {
      Socket socket = super.createSocket();
      socket.bind(new InetSocketAddress(host(), 0));
      return socket;
    }

    // Hadoop shares connections among equal factories.
    @Override
    public boolean equals(Object other) {
      return other instanceof FromOwnHost factory && factory.host().equals(host());
    }

    @Override
    public int hashCode() {
      return host().hashCode();
    }

    private String host() {
      return conf.get("dfs.datanode.hostname");
    }
  }

  public static void main(String[] args) {
    Service.serve(
        Long.parseLong(args[0]),
        () -> {
          Map<String, String> addresses = start(args[1], Path.of(args[2]));
          return (op, request) -> addresses;
        });
  }

  private static Map<String, String> start(String dataDir, Path confDir) throws Exception {
    Loopback.callThisMachineLocalhost(new File("."));
    System.setProperty(HBaseTestingUtility.BASE_TEST_DIRECTORY_KEY, dataDir);
    var util = new HBaseTestingUtility();
    Configuration conf = util.getConfiguration();
    Cluster.tune(conf);
    conf.setBoolean("dfs.namenode.redundancy.considerLoad", false);
    conf.setBoolean("dfs.namenode.datanode.registration.ip-hostname-check", false);
    conf.setInt("dfs.replication", 1);
    MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, new File(dataDir, "hdfs")).build();
    for (String host : HOSTS) {
      Configuration own = new Configuration(conf);
      for (String key : List.of("address", "http.address", "ipc.address")) {
        own.set("dfs.datanode." + key, host + ":0");
      }
      own.set("hadoop.rpc.socket.factory.class.default", FromOwnHost.class.getName());
      own.set("dfs.datanode.hostname", host);
      // The last two flags keep the addresses and the name that are set above.
      hdfs.startDataNodes(
          own, 1, null, true, null, null, null, null, null, false, true, true, null, null, null);
    }
    util.setDFSCluster(hdfs);
    util.startMiniZKCluster();
    util.createRootDir();

    // The harness's own start gives every region server the same settings.
    conf.setInt("hbase.master.wait.on.regionservers.mintostart", 1);
    setHost(conf, HOSTS.get(0));
    var hbase = new MiniHBaseCluster(conf, 1, 1);
    util.setHBaseCluster(hbase);
    for (String host : HOSTS.subList(1, HOSTS.size())) {
      setHost(hbase.getConfiguration(), host);
      hbase.startRegionServerAndWait(60_000);
    }
    var servers = hbase.getMaster().getServerManager();
    util.waitFor(60_000, () -> servers.createDestinationServersList().size() == HOSTS.size());
    util.getAdmin().balancerSwitch(false, false);
    return Cluster.describe(util, confDir);
  }

  private static void setHost(Configuration conf, String host) {
    conf.set("hbase.unsafe.regionserver.hostname", host);
    conf.set("hbase.regionserver.ipc.address", host);
  }
}
