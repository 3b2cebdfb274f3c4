package hbulk;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.StartMiniClusterOption;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.security.access.PermissionStorage;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.server.namenode.NameNodeAdapter;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/**
 * A KDC, and HBase with two region servers on HDFS, in one JVM and on loopback alone.
 *
 * <p>Arguments: LIFETIME_SECONDS DIR. How secure the servers are is up to the core-site.xml on the
 * classpath, which holds HDFS's and HBase's settings too. The keytab that it names is made here.
 */
public final class SecureCluster {
  private static final String SITE = "core-site.xml";

  private final MiniKdc kdc;
  private final HBaseTestingUtility util;

  public static void main(String[] args) {
    Service.serve(Long.parseLong(args[0]), () -> new SecureCluster(new File(args[1]))::handle);
  }

  private SecureCluster(File dir) throws Exception {
    kdc = Accounts.startKdc(dir);

    System.setProperty(HBaseTestingUtility.BASE_TEST_DIRECTORY_KEY, dir + "/data");
    util = new HBaseTestingUtility();
    Configuration conf = util.getConfiguration();
    conf.addResource(conf.getResource(SITE)); // Again, so that it outranks HBase's defaults.
    Loopback.settings().forEach(conf::set);
    String keytab = conf.get("hbase.master.keytab.file");
    kdc.createPrincipal(new File(keytab), "hbase/localhost", "HTTP/localhost");
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.loginUserFromKeytab("hbase/localhost", keytab); // Nothing, if insecure.
    var shape = StartMiniClusterOption.builder().numRegionServers(2).numDataNodes(1);
    util.startMiniCluster(shape.dataNodeHosts(new String[] {"localhost"}).build());
    util.getAdmin().balancerSwitch(false, false);
    if (UserGroupInformation.isSecurityEnabled()) {
      util.waitTableAvailable(PermissionStorage.ACL_TABLE_NAME);
    }
  }

  private Object handle(String op, JsonObject request) throws Exception {
    Function<String, String> text = name -> request.get(name).getAsString();
    return switch (op) {
      case "addresses" -> addresses();
      case "checksum_failures" -> HFile.getChecksumFailuresCount();
      case "thrift" -> thrift(text.apply("protection"));
      case "add_namespace" -> addNamespace(text.apply("name"));
      case "grant" -> Accounts.grant(util, text);
      case "live_tokens" -> liveTokens(text.apply("owner"));
      case "calls" -> Witness.callsOf(text.apply("user"));
      default -> new Accounts(kdc, util.getDFSCluster().getFileSystem()).handle(op, text);
    };
  }

  private Map<String, String> addresses() throws IOException {
    NameNode nameNode = util.getDFSCluster().getNameNode();
    var http = nameNode.getHttpAddress();
    return Map.of(
        "kdc", Loopback.ADDRESS + ":" + kdc.getPort(),
        "zookeeper", Loopback.ADDRESS + ":" + util.getZkCluster().getClientPort(),
        "master", util.getHBaseCluster().getMaster().getServerName().getAddress().toString(),
        "hdfs", util.getDFSCluster().getURI().toString(),
        "http", http == null ? "" : "localhost:" + http.getPort(),
        "https", "localhost:" + nameNode.getHttpsAddress().getPort(),
        "rootdir", util.getConfiguration().get("hbase.rootdir"));
  }

  private String thrift(String protection) throws Exception {
    Configuration conf = new Configuration(util.getConfiguration());
    conf.set("hbase.thrift.security.qop", protection);
    return Gateway.start(conf, "").replace(Loopback.ADDRESS, "localhost");
  }

  private Void addNamespace(String name) throws IOException {
    util.getAdmin().createNamespace(NamespaceDescriptor.create(name).build());
    return null;
  }

  /** The owner's delegation tokens that the NameNode would still honour. */
  private long liveTokens(String owner) {
    var tokens = NameNodeAdapter.getDtSecretManager(util.getDFSCluster().getNamesystem());
    return tokens.saveSecretManagerState().tokens.stream()
        .filter(token -> token.getOwner().split("@")[0].equals(owner))
        .count();
  }
}
