package hbulk;

import java.io.File;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/**
 * A ResourceManager and one NodeManager under Kerberos, in one JVM and on loopback alone.
 *
 * <p>Arguments: LIFETIME_SECONDS KRB5_CONF. The site files on the classpath hold the settings.
 */
public final class YarnCluster {
  private static final long START_MILLIS = 60_000;

  public static void main(String[] args) {
    Service.serve(
        Long.parseLong(args[0]),
        () -> {
          Map<String, String> addresses = start(args[1]);
          return (op, request) ->
              switch (op) {
                case "addresses" -> addresses;
                case "end_containers" -> endContainers();
                default -> throw new IllegalArgumentException("Unknown op " + op);
              };
        });
  }

  private static Map<String, String> start(String krb5Conf) throws Exception {
    Loopback.callThisMachineLocalhost(new File("."));
    System.setProperty("java.security.krb5.conf", krb5Conf);
    Configuration conf = new YarnConfiguration();
    UserGroupInformation.setConfiguration(conf);
    // MiniYARNCluster leaves out the servers' own login.
    UserGroupInformation.loginUserFromKeytab(
        conf.get(YarnConfiguration.RM_PRINCIPAL), conf.get(YarnConfiguration.RM_KEYTAB));
    var yarn = new MiniYARNCluster("yarn", 1, 1, 1);
    yarn.init(conf);
    yarn.start();
    if (!yarn.waitForNodeManagersToConnect(START_MILLIS)) {
      throw new IllegalStateException("The NodeManager did not register");
    }
    Configuration bound = yarn.getConfig();
    return Map.of(
        YarnConfiguration.RM_ADDRESS, bound.get(YarnConfiguration.RM_ADDRESS),
        YarnConfiguration.RM_SCHEDULER_ADDRESS, bound.get(YarnConfiguration.RM_SCHEDULER_ADDRESS),
        YarnConfiguration.RM_WEBAPP_ADDRESS, bound.get(YarnConfiguration.RM_WEBAPP_ADDRESS));
  }

  /** Each container leads a session of its own, so it would outlive this JVM. */
  private static Void endContainers() {
    ProcessHandle.current().descendants().toList().forEach(ProcessHandle::destroyForcibly);
    return null;
  }
}
