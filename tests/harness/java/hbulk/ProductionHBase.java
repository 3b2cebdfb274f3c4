package hbulk;

import java.io.File;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.quotas.QuotaSettingsFactory;
import org.apache.hadoop.hbase.quotas.QuotaUtil;
import org.apache.hadoop.hbase.quotas.SpaceViolationPolicy;
import org.apache.hadoop.hbase.security.access.PermissionStorage;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/**
 * HBase with three region servers, run as the user hbase on a {@link ProductionHdfs}.
 *
 * <p>Arguments: LIFETIME_SECONDS KRB5_CONF. The settings are in the core-site.xml on the classpath.
 */
public final class ProductionHBase {
  private final HBaseTestingUtility util;
  private final MiniHBaseCluster cluster;

  public static void main(String[] args) {
    Service.serve(Long.parseLong(args[0]), () -> new ProductionHBase(args[1])::handle);
  }

  private ProductionHBase(String kerberosSettings) throws Exception {
    Loopback.callThisMachineLocalhost(new File("."));
    System.setProperty("java.security.krb5.conf", kerberosSettings);
    util = new HBaseTestingUtility();
    Configuration conf = util.getConfiguration();
    Configuration site = new Configuration(false);
    site.addResource("core-site.xml");
    site.forEach(entry -> conf.set(entry.getKey(), entry.getValue()));
    Loopback.settings().forEach(conf::set);
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.loginUserFromKeytab(
        "hbase/localhost", conf.get("hbase.master.keytab.file"));
    util.startMiniZKCluster();
    cluster = new MiniHBaseCluster(conf, 1, 3);
    util.setHBaseCluster(cluster);
    util.getAdmin().balancerSwitch(false, false);
    util.waitTableAvailable(PermissionStorage.ACL_TABLE_NAME);
    util.waitTableAvailable(QuotaUtil.QUOTA_TABLE_NAME);
  }

  private Object handle(String op, JsonObject request) throws Exception {
    Function<String, String> text = name -> request.get(name).getAsString();
    switch (op) {
      case "addresses":
        return Map.of("zookeeper", Loopback.ADDRESS + ":" + util.getZkCluster().getClientPort());
      case "checksum_failures":
        return HFile.getChecksumFailuresCount();
      case "grant":
        return Accounts.grant(util, text);
      case "limit_space":
        TableName table = TableName.valueOf(text.apply("table"));
        long size = Long.parseLong(text.apply("size"));
        util.getAdmin()
            .setQuota(
                QuotaSettingsFactory.limitTableSpace(table, size, SpaceViolationPolicy.NO_INSERTS));
        return null;
      case "restart_server":
        ServerName server = ServerName.valueOf(text.apply("server"));
        cluster.killRegionServer(server);
        cluster.waitForRegionServerToStop(server, 60_000);
        cluster.startRegionServer();
        return null;
      default:
        throw new IllegalArgumentException("Unknown op " + op);
    }
  }
}
