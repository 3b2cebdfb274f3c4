package hbulk;

import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.crypto.key.kms.server.KMSConfiguration;
import org.apache.hadoop.crypto.key.kms.server.KMSWebServer;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/**
 * A KDC, Hadoop's KMS, and HDFS with two NameNodes and three DataNodes, run as the user hdfs. The
 * directory /hbase is an encryption zone, and belongs to the user hbase.
 *
 * <p>Arguments: LIFETIME_SECONDS DIR. The settings are in DIR/servers, which is on the classpath.
 */
public final class ProductionHdfs {
  private static final String SERVICE = "prod";

  private final MiniKdc kdc;
  private final MiniDFSCluster cluster;
  private final DistributedFileSystem hdfs;
  private int active;
  private MiniDFSCluster.DataNodeProperties stopped;

  public static void main(String[] args) {
    Service.serve(Long.parseLong(args[0]), () -> new ProductionHdfs(new File(args[1]))::handle);
  }

  private ProductionHdfs(File dir) throws Exception {
    kdc = Accounts.startKdc(dir);
    Configuration conf = new HdfsConfiguration();
    conf.addResource(conf.getResource("core-site.xml")); // Again, to outrank HDFS's defaults.
    String keytab = conf.get("dfs.namenode.keytab.file");
    kdc.createPrincipal(new File(keytab), "hdfs/localhost", "hbase/localhost", "HTTP/localhost");
    startKms(new File(dir, "servers"));
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.loginUserFromKeytab("hdfs/localhost", keytab);

    var service = new MiniDFSNNTopology.NSConf(SERVICE);
    for (String id : List.of("nn0", "nn1")) {
      String address = conf.get("dfs.namenode.rpc-address." + SERVICE + "." + id);
      int port = Integer.parseInt(address.split(":")[1]);
      service.addNN(new MiniDFSNNTopology.NNConf(id).setIpcPort(port));
    }
    cluster =
        new MiniDFSCluster.Builder(new Configuration(conf), new File(dir, "data"))
            .nnTopology(new MiniDFSNNTopology().addNameservice(service))
            .numDataNodes(3)
            .hosts(new String[] {"localhost", "localhost", "localhost"})
            .storageTypes(new StorageType[] {StorageType.DISK, StorageType.SSD})
            .build();
    cluster.transitionToActive(active);

    hdfs = (DistributedFileSystem) FileSystem.get(URI.create("hdfs://" + SERVICE), conf);
    hdfs.enableErasureCodingPolicy("XOR-2-1-1024k");
    hdfs.getClient().getKeyProvider().createKey("hbase", new KeyProvider.Options(conf));
    Path root = new Path("/hbase");
    hdfs.mkdirs(root, new FsPermission("711"));
    hdfs.createEncryptionZone(root, "hbase");
    hdfs.setOwner(root, "hbase", "hbase");
  }

  private static void startKms(File settings) throws Exception {
    System.setProperty(KMSConfiguration.KMS_CONFIG_DIR, settings.toString());
    var constructor =
        KMSWebServer.class.getDeclaredConstructor(Configuration.class, Configuration.class);
    constructor.setAccessible(true);
    constructor.newInstance(KMSConfiguration.getKMSConf(), null).start();
  }

  private Object handle(String op, JsonObject request) throws Exception {
    Function<String, String> text = name -> request.get(name).getAsString();
    switch (op) {
      case "addresses":
        return Map.of("kdc", Loopback.ADDRESS + ":" + kdc.getPort(), "rootdir", "/hbase");
      case "stop_name_node":
        cluster.shutdownNameNode(active);
        return null;
      case "fail_over":
        cluster.transitionToActive(1 - active);
        cluster.restartNameNode(active, false);
        active = 1 - active;
        return null;
      case "stop_data_node":
        stopped = cluster.stopDataNode(0);
        return null;
      case "start_data_node":
        return cluster.restartDataNode(stopped, true);
      case "files_in":
        return filesIn(new Path(text.apply("path")));
      default:
        return new Accounts(kdc, hdfs).handle(op, text);
    }
  }

  /** As StoredFile in production.py. */
  private List<Map<String, Object>> filesIn(Path directory) throws Exception {
    List<Map<String, Object>> files = new ArrayList<>();
    for (var found = hdfs.listFiles(directory, true); found.hasNext(); ) {
      LocatedFileStatus file = found.next();
      if (file.getLen() == 0) continue;
      files.add(
          Map.of(
              "path", file.getPath().toUri().getPath(),
              "encrypted", file.isEncrypted(),
              "erasure_coded", file.isErasureCoded(),
              "media", file.getBlockLocations()[0].getStorageTypes()));
    }
    return files;
  }
}
