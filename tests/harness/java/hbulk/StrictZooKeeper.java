package hbulk;

import java.io.File;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * A ZooKeeper that demands Kerberos, with one plain port and one for TLS. It holds a copy of the
 * znodes by which clients find the HBase that uses the ZooKeeper at SOURCE.
 *
 * <p>Arguments: LIFETIME_SECONDS SOURCE KRB5_CONF KEYTAB KEY_STORE PASSWORD TRUST_STORE.
 */
public final class StrictZooKeeper {
  private static final List<String> ZNODES =
      List.of("/hbase", "/hbase/hbaseid", "/hbase/master", "/hbase/meta-region-server");

  public static void main(String[] args) {
    Service.serve(
        Long.parseLong(args[0]),
        () -> {
          Map<String, String> addresses = start(args);
          return (op, request) -> addresses;
        });
  }

  private static Map<String, String> start(String[] args) throws Exception {
    Loopback.callThisMachineLocalhost(new File("."));
    String login =
        """
        Server {
          com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true
          keyTab="%s" principal="zookeeper/localhost";
        };""";
    Files.writeString(Path.of("login.conf"), login.formatted(args[3]));
    Map.of(
            "java.security.krb5.conf", args[2],
            "java.security.auth.login.config", "login.conf",
            "zookeeper.sasl.client", "false",
            "zookeeper.authProvider.1", "org.apache.zookeeper.server.auth.SASLAuthenticationProvider",
            "zookeeper.sessionRequireClientSASLAuth", "true",
            "zookeeper.serverCnxnFactory", "org.apache.zookeeper.server.NettyServerCnxnFactory",
            "zookeeper.ssl.keyStore.location", args[4],
            "zookeeper.ssl.keyStore.password", args[5],
            "zookeeper.ssl.trustStore.location", args[6],
            "zookeeper.ssl.trustStore.password", args[5])
        .forEach(System::setProperty);

    System.setProperty(
        "zookeeper.authProvider.x509", "org.apache.zookeeper.server.auth.X509AuthenticationProvider");

    File data = new File("data");
    ZooKeeperServer server = new ZooKeeperServer(data, data, 2000);
    String plain = listen(server, false);
    ZooKeeper source = new ZooKeeper(args[1], 30_000, event -> {});
    for (String path : ZNODES) {
      byte[] bytes = source.getData(path, false, null);
      server
          .getZKDatabase()
          .getDataTree()
          .createNode(path, bytes, ZooDefs.Ids.READ_ACL_UNSAFE, 0, -1, 0, 0);
    }
    source.close();
    return Map.of("plain", plain, "tls", listen(server, true));
  }

  /** The plain port must be first, since it starts the server. */
  private static String listen(ZooKeeperServer server, boolean tls) throws Exception {
    ServerCnxnFactory factory = ServerCnxnFactory.createFactory();
    factory.configure(new InetSocketAddress(Loopback.ADDRESS, 0), 100, -1, tls);
    factory.startup(server, !tls);
    return "localhost:" + factory.getLocalPort();
  }
}
