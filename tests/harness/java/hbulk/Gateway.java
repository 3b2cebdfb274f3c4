package hbulk;

import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.thrift2.ThriftServer;

/** A Thrift2 gateway in the cluster's JVM. */
final class Gateway {
  private Gateway() {}

  /** Takes the words of {@code hbase thrift2}, and returns the address once it answers. */
  static String start(Configuration conf, String options) throws Exception {
    int port = Loopback.freePort();
    String[] args = "-b %s -p %d %s start".formatted(Loopback.ADDRESS, port, options).split(" +");
    var server = new FutureTask<>(() -> new ThriftServer(new Configuration(conf)).run(args));
    new Thread(server).start();
    while (!server.isDone()) {
      try (Socket probe = new Socket(Loopback.ADDRESS, port)) {
        return Loopback.ADDRESS + ":" + port;
      } catch (IOException notYet) {
        Thread.sleep(20);
      }
    }
    throw new IOException("The gateway ended with status " + server.get());
  }
}
