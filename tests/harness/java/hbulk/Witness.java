package hbulk;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.ipc.RpcCall;
import org.apache.hadoop.hbase.ipc.RpcServer;
import org.apache.hadoop.hbase.security.HBaseSaslRpcServer;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.util.Pair;

/** Notes what a region server sees of each bulk-load call. No client could show it. */
public final class Witness implements RegionCoprocessor, RegionObserver {
  private static final List<Call> CALLS = new CopyOnWriteArrayList<>();

  /** As Call in secure.py. */
  static final class Call {
    transient String user;
    String qop = "";
    String certificate = "";
    String token = "";
    String password = "";
    List<String> modes = new ArrayList<>();
  }

  static List<Call> callsOf(String user) {
    return CALLS.stream().filter(call -> call.user.equals(user)).toList();
  }

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preBulkLoadHFile(
      ObserverContext<RegionCoprocessorEnvironment> context, List<Pair<byte[], String>> files)
      throws IOException {
    RpcCall rpc = RpcServer.getCurrentCall().orElseThrow();
    User user = rpc.getRequestUser().orElseThrow();
    Call call = new Call();
    call.user = user.getShortName();
    if (field(field(rpc, "connection"), "saslServer") instanceof HBaseSaslRpcServer sasl) {
      call.qop = sasl.getNegotiatedQop();
    }
    rpc.getClientCertificateChain()
        .ifPresent(chain -> call.certificate = chain[0].getSubjectX500Principal().getName());
    for (var token : user.getTokens()) {
      if (!token.getKind().toString().equals("HDFS_DELEGATION_TOKEN")) continue;
      call.token = token.encodeToUrlString();
      call.password = HexFormat.of().formatHex(token.getPassword());
    }
    FileSystem hdfs = context.getEnvironment().getRegion().getStores().get(0).getFileSystem();
    for (var file : files) {
      Path path = new Path(file.getSecond());
      call.modes.add("%o".formatted(hdfs.getFileStatus(path).getPermission().toShort()));
    }
    CALLS.add(call);
  }

  private static Object field(Object owner, String name) throws IOException {
    try {
      return FieldUtils.readField(owner, name, true);
    } catch (IllegalAccessException e) {
      throw new IOException(e);
    }
  }
}
