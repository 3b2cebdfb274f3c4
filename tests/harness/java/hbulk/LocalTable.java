package hbulk;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.ChunkCreator;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HRegionFileSystem;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.compactions.CompactionRequestImpl;
import org.apache.hadoop.hbase.regionserver.throttle.NoLimitThroughputController;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.FSTableDescriptors;
import org.apache.hadoop.hbase.wal.FSHLogProvider;
import org.apache.hadoop.hbase.wal.WAL;
import org.apache.hadoop.hbase.wal.WALEdit;
import org.apache.hadoop.hbase.wal.WALFactory;
import org.apache.hadoop.hbase.wal.WALKeyImpl;

/** A table of one region in a local root directory, which HBase opens without a cluster. */
final class LocalTable {
  private static final TableName NAME = TableName.valueOf("t");
  private static final RegionInfo REGION =
      RegionInfoBuilder.newBuilder(NAME).setRegionId(1).build();
  private static final Configuration BASE = HBaseConfiguration.create();

  /** Writes no .crc files, and does not start a chmod process for each file. */
  public static final class PlainFileSystem extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    @Override
    public String getScheme() {
      return "file";
    }
  }

  static {
    BASE.set("fs.defaultFS", "file:///");
    BASE.set("fs.file.impl", PlainFileSystem.class.getName());
    BASE.setBoolean("fs.file.impl.disable.cache", true);
    BASE.setBoolean(CommonFSUtils.UNSAFE_STREAM_CAPABILITY_ENFORCE, false);
    BASE.setBoolean("hbase.hregion.memstore.mslab.enabled", false);
    BASE.setBoolean("hbase.regionserver.hlog.enabled", false);
    BASE.set("hbase.wal.provider", "filesystem");
    ChunkCreator.initialize(2 << 20, false, 0, 0, 0, null, 0.1f);
  }

  private final Configuration conf = new Configuration(BASE);
  private final FileSystem fs;
  private final Path root;
  private final Path directory;

  LocalTable(String rootDir) throws IOException {
    fs = FileSystem.get(conf);
    root = fs.makeQualified(new Path(rootDir));
    directory = CommonFSUtils.getTableDir(root, NAME);
    CommonFSUtils.setRootDir(conf, root);
  }

  /** Writes the descriptor and an empty region, whose path it returns. */
  Path create(Map<String, Map<String, String>> families) throws IOException {
    var table = TableDescriptorBuilder.newBuilder(NAME);
    var region = HRegionFileSystem.createRegionOnFileSystem(conf, fs, directory, REGION);
    for (var entry : families.entrySet()) {
      table.setColumnFamily(Tables.family(entry.getKey(), entry.getValue()));
      fs.mkdirs(region.getStoreDir(entry.getKey()));
    }
    FSTableDescriptors.createTableDescriptorForTableDirectory(fs, directory, table.build(), true);
    return region.getRegionDir();
  }

  /** Leaves an edit as the splitting of a dead server's log would. */
  void leaveEdit(KeyValue cell, long sequenceId) throws IOException {
    String name = "%s/recovered.edits/%019d".formatted(REGION.getEncodedName(), sequenceId);
    Path path = new Path(directory, name);
    fs.mkdirs(path.getParent());
    try (var out = FSHLogProvider.createWriter(conf, fs, path, false)) {
      byte[] region = REGION.getEncodedNameAsBytes();
      var key = new WALKeyImpl(region, NAME, sequenceId, 0, HConstants.DEFAULT_CLUSTER_ID);
      out.append(new WAL.Entry(key, new WALEdit().add(cell)));
    }
  }

  HRegion open() throws IOException {
    var table = FSTableDescriptors.getTableDescriptorFromFs(fs, directory);
    WAL wal = new WALFactory(conf, "none").getWAL(REGION);
    return HRegion.openHRegion(conf, fs, root, REGION, table, wal);
  }

  /**
   * Runs the store's compactor on all its files, unthrottled, and returns the new file. That is not
   * committed, so the inputs stay. A region server would never choose a minor for all files.
   */
  static Path compact(HStore store, boolean major) throws IOException {
    var request = new CompactionRequestImpl(store.getStorefiles());
    request.setIsMajor(major, major);
    var compaction = store.getStoreEngine().createCompaction();
    compaction.forceSelect(request);
    return compaction.compact(NoLimitThroughputController.INSTANCE, null).get(0);
  }
}
