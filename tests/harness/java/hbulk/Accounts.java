package hbulk;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.access.SecureTestUtil;
import org.apache.hadoop.minikdc.MiniKdc;

/** Gives the users of a cluster under Kerberos their keytabs, homes and grants. */
final class Accounts {
  private final MiniKdc kdc;
  private final FileSystem hdfs;

  /** {@code hdfs} must be the superuser's. */
  Accounts(MiniKdc kdc, FileSystem hdfs) {
    this.kdc = kdc;
    this.hdfs = hdfs;
  }

  static MiniKdc startKdc(File dir) throws Exception {
    Loopback.callThisMachineLocalhost(dir);
    Properties realm = MiniKdc.createConf();
    realm.setProperty(MiniKdc.KDC_BIND_ADDRESS, Loopback.ADDRESS);
    realm.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "0");
    MiniKdc kdc = new MiniKdc(realm, dir);
    kdc.start();
    return kdc;
  }

  Object handle(String op, Function<String, String> text) throws Exception {
    return switch (op) {
      case "add_principal" -> addPrincipal(text.apply("name"), text.apply("keytab"));
      case "add_home" -> addHome(text.apply("user"));
      case "put" -> put(text.apply("user"), text.apply("path"));
      case "names_in" -> namesIn(text.apply("path"));
      default -> throw new IllegalArgumentException("Unknown op " + op);
    };
  }

  /** As the shell's grant, on TABLE or @NAMESPACE. It returns once every server knows. */
  static Void grant(HBaseTestingUtility util, Function<String, String> text) throws Exception {
    String user = text.apply("user");
    String scope = text.apply("scope");
    Permission.Action[] actions = new Permission(text.apply("letters").getBytes()).getActions();
    if (scope.startsWith("@")) {
      SecureTestUtil.grantOnNamespace(util, user, scope.substring(1), actions);
    } else {
      SecureTestUtil.grantOnTable(util, user, TableName.valueOf(scope), null, null, actions);
    }
    return null;
  }

  private Void addPrincipal(String name, String keytab) throws Exception {
    kdc.createPrincipal(new File(keytab), name);
    return null;
  }

  private Void addHome(String user) throws IOException {
    Path home = new Path("/user", user);
    hdfs.mkdirs(home);
    giveAway(home, user);
    return null;
  }

  private String put(String user, String local) throws IOException {
    Path source = new Path(local);
    Path copy = hdfs.makeQualified(new Path("/user/" + user, source.getName()));
    hdfs.copyFromLocalFile(source, copy);
    giveAway(copy, user);
    return copy.toString();
  }

  private void giveAway(Path path, String user) throws IOException {
    hdfs.setOwner(path, user, user);
    if (!hdfs.getFileStatus(path).isDirectory()) return;
    for (FileStatus entry : hdfs.listStatus(path)) giveAway(entry.getPath(), user);
  }

  private List<String> namesIn(String directory) throws IOException {
    List<String> names = new ArrayList<>();
    for (FileStatus entry : hdfs.listStatus(new Path(directory))) {
      names.add(entry.getPath().getName());
    }
    return names;
  }
}
