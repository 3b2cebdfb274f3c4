package hbulk;

import hbulk.Oracle.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.quotas.QuotaSettingsFactory;
import org.apache.hadoop.hbase.quotas.ThrottleType;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.security.access.GetUserPermissionsRequest;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.FSUtils;

/** The oracle's ops that an operator would type into the shell. Each waits for its effect. */
final class Administration {
  private final Configuration conf;
  private final Tables tables;

  Administration(Configuration conf, Tables tables) {
    this.conf = conf;
    this.tables = tables;
  }

  Object handle(String op, Request request) throws Exception {
    try (Admin admin = tables.connection().getAdmin()) {
      if (op.equals("names")) return names(admin);
      if (op.equals("root_dir")) return CommonFSUtils.getRootDir(conf).toString();
      if (op.equals("download")) return download(new Path(request.input), new Path(request.path));
      if (request.table == null) throw new IllegalArgumentException("Unknown op " + op);
      TableName table = TableName.valueOf(request.table);
      try (RegionLocator regions = tables.connection().getRegionLocator(table)) {
        return switch (op) {
          case "start_keys" ->
              Arrays.stream(regions.getStartKeys()).map(Bytes::toStringBinary).toList();
          case "server_of" -> locate(regions, request, 0).getServerName().toString();
          case "attributes" -> attributes(admin, table);
          case "permissions" -> permissions(admin, table);
          case "families" -> families(admin, table);
          case "store_file_counts" -> storeFiles(regions).stream().map(List::size).toList();
          case "stored_cells" -> storedCells(regions);
          default -> change(op, request, admin, regions);
        };
      }
    }
  }

  private static Void change(String op, Request request, Admin admin, RegionLocator regions)
      throws Exception {
    TableName table = regions.getName();
    switch (op) {
      case "split" ->
          admin.splitRegionAsync(nameOf(regions, request, 0), request.rowKeys().get(0)).get();
      case "merge" -> {
        byte[][] both = {nameOf(regions, request, 0), nameOf(regions, request, 1)};
        admin.mergeRegionsAsync(both, false).get();
      }
      case "move" -> {
        if (request.server == null) admin.move(nameOf(regions, request, 0));
        else admin.move(nameOf(regions, request, 0), ServerName.valueOf(request.server));
      }
      case "clone" -> {
        String clone = table + "_clone";
        admin.snapshot(clone, table);
        admin.cloneSnapshot(clone, TableName.valueOf(clone));
      }
      case "snapshot" -> admin.snapshot(request.snapshot, table);
      case "set_attributes" -> {
        var altered = TableDescriptorBuilder.newBuilder(admin.getDescriptor(table));
        request.settings.forEach(altered::setValue);
        admin.modifyTable(altered.build());
      }
      case "restore" -> {
        admin.disableTable(table);
        admin.restoreSnapshot(request.snapshot, false);
        admin.enableTable(table);
      }
      case "renew_family" -> {
        var family = admin.getDescriptor(table).getColumnFamily(request.rowKeys().get(0));
        admin.deleteColumnFamily(table, family.getName());
        admin.addColumnFamily(table, family);
      }
      case "throttle" ->
          admin.setQuota(
              QuotaSettingsFactory.throttleTable(
                  table, ThrottleType.REQUEST_NUMBER, 1_000_000, TimeUnit.SECONDS));
      case "enable" -> admin.enableTable(table);
      case "disable", "truncate", "drop" -> {
        admin.disableTable(table);
        if (op.equals("truncate")) admin.truncateTable(table, true);
        if (op.equals("drop")) admin.deleteTable(table);
      }
      default -> throw new IllegalArgumentException("Unknown op " + op);
    }
    regions.clearRegionLocationCache();
    return null;
  }

  private static HRegionLocation locate(RegionLocator regions, Request request, int row)
      throws IOException {
    return regions.getRegionLocation(request.rowKeys().get(row), true);
  }

  private static byte[] nameOf(RegionLocator regions, Request request, int row) throws IOException {
    return locate(regions, request, row).getRegion().getEncodedNameAsBytes();
  }

  private static List<String> names(Admin admin) throws IOException {
    List<String> names = new ArrayList<>();
    for (TableName table : admin.listTableNames()) names.add(table.getNameAsString());
    admin.listSnapshots().forEach(snapshot -> names.add("snapshot " + snapshot.getName()));
    return names;
  }

  private static Map<String, Map<String, String>> families(Admin admin, TableName table)
      throws IOException {
    Map<String, Map<String, String>> families = new TreeMap<>();
    for (var family : admin.getDescriptor(table).getColumnFamilies()) {
      var settings = new TreeMap<>(family.getConfiguration());
      family.getValues().forEach((key, value) -> settings.put(key.toString(), value.toString()));
      families.put(family.getNameAsString(), settings);
    }
    return families;
  }

  private static Map<String, String> attributes(Admin admin, TableName table) throws IOException {
    Map<String, String> all = new TreeMap<>();
    var values = admin.getDescriptor(table).getValues();
    values.forEach((key, value) -> all.put(key.toString(), value.toString()));
    return all;
  }

  private static List<String> permissions(Admin admin, TableName table) throws IOException {
    var granted = admin.getUserPermissions(GetUserPermissionsRequest.newBuilder(table).build());
    return granted.stream().map(Object::toString).toList();
  }

  private Void download(Path source, Path target) throws IOException {
    source.getFileSystem(conf).copyToLocalFile(false, source, target, true);
    return null;
  }

  /** Those of each region, in key order. */
  private List<List<Path>> storeFiles(RegionLocator regions) throws IOException {
    Path tableDir = CommonFSUtils.getTableDir(CommonFSUtils.getRootDir(conf), regions.getName());
    FileSystem fs = tableDir.getFileSystem(conf);
    List<List<Path>> all = new ArrayList<>();
    for (HRegionLocation location : regions.getAllRegionLocations()) {
      Path regionDir = new Path(tableDir, location.getRegion().getEncodedName());
      List<Path> files = new ArrayList<>();
      for (Path family : FSUtils.getFamilyDirs(fs, regionDir)) {
        for (FileStatus file : fs.listStatus(family, path -> !path.getName().startsWith("."))) {
          files.add(file.getPath());
        }
      }
      all.add(files);
    }
    return all;
  }

  /** Reads through links and references, so that it holds after a clone, a split and a merge. */
  private long storedCells(RegionLocator regions) throws IOException {
    long cells = 0;
    for (Path file : storeFiles(regions).stream().flatMap(List::stream).toList()) {
      FileSystem fs = file.getFileSystem(conf);
      var store = new HStoreFile(fs, file, conf, CacheConfig.DISABLED, BloomType.NONE, true);
      store.initReader();
      try (var scanner = store.getPreadScanner(false, Long.MAX_VALUE, 0, false)) {
        scanner.seek(KeyValue.LOWESTKEY);
        while (scanner.next() != null) cells++;
      }
      store.closeStoreFile(false);
    }
    return cells;
  }
}
