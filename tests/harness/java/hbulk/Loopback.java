package hbulk;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** Keeps the servers on this machine, and tells their clients where they are. */
final class Loopback {
  static final String ADDRESS = "127.0.0.1";

  /** What every release's servers need to stay on loopback. */
  static Map<String, String> settings() {
    return Map.of(
        "hbase.master.hostname", "localhost",
        "hbase.unsafe.regionserver.hostname", "localhost",
        "hbase.zookeeper.quorum", "localhost",
        "hbase.master.ipc.address", ADDRESS,
        "hbase.regionserver.ipc.address", ADDRESS,
        "hbase.zookeeper.property.clientPortAddress", ADDRESS,
        "hbase.master.info.port", "-1",
        "hbase.regionserver.info.port", "-1",
        "hbase.thrift.info.port", "-1");
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(ADDRESS))) {
      return socket.getLocalPort();
    }
  }

  /** Servers put the machine's name into their principals. It must precede any name lookup. */
  static void callThisMachineLocalhost(File dir) throws IOException {
    String name = Files.readString(new File("/proc/sys/kernel/hostname").toPath());
    File hosts = new File(dir, "hosts");
    Files.writeString(hosts.toPath(), ADDRESS + " localhost " + name);
    System.setProperty("jdk.net.hosts.file", hosts.toString());
  }

  static void writeSite(Path path, Map<String, String> settings) throws IOException {
    Configuration conf = new Configuration(false);
    settings.forEach(conf::set);
    try (OutputStream out = Files.newOutputStream(path)) {
      conf.writeXml(out);
    }
  }
}
