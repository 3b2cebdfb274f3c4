package hbulk;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.crypto.Encryption;
import org.apache.hadoop.hbase.io.crypto.KeyProviderForTesting;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileBlockIndex;
import org.apache.hadoop.hbase.io.hfile.HFileContext;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.io.hfile.HFileWriterImpl;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.BloomFilterUtil;
import org.apache.hadoop.hbase.util.ChecksumType;
import org.apache.hadoop.io.Text;

/** Makes one local HFile with HBase's writers. The fields are those of Layout in oracle.py. */
final class FileMaker {
  Compression.Algorithm compression;
  DataBlockEncoding encoding;
  BloomType bloom;
  ChecksumType checksum;
  int prefix_length;
  int block_size;
  int index_block_size;
  int version;
  long sequence_id;
  boolean compress_tags;
  boolean encrypt;
  Map<String, String> meta_blocks;

  void write(Configuration base, Path path, List<KeyValue> unsorted) throws IOException {
    Configuration conf = new Configuration(base);
    conf.setInt(HFileBlockIndex.MAX_CHUNK_SIZE_KEY, index_block_size);
    conf.setInt(BloomFilterUtil.PREFIX_LENGTH_KEY, prefix_length);
    FileSystem fs = new RawLocalFileSystem(); // Leaves no .crc files.
    fs.initialize(URI.create("file:///"), conf);

    List<KeyValue> cells = unsorted.stream().sorted(CellComparator.getInstance()).toList();
    for (int i = 0; i < cells.size(); i++) cells.get(i).setSequenceId(sequence_id >> i % 64);
    HFileContext context = context(conf, cells.stream().anyMatch(c -> c.getTagsLength() > 0));

    if (version == 3 && meta_blocks.isEmpty()) {
      StoreFileWriter writer =
          new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, fs)
              .withFilePath(path)
              .withBloomType(bloom)
              .withMaxKeyCount(cells.size())
              .withFileContext(context)
              .build();
      for (KeyValue cell : cells) writer.append(cell);
      writer.appendMetadata(sequence_id, false);
      writer.close();
      return;
    }
    // Only the layer below takes meta blocks. A v2 file differs from an untagged v3 in its trailer.
    try (var out = fs.create(path);
        var writer =
            new HFileWriterImpl(conf, CacheConfig.DISABLED, null, out, context) {
              @Override
              protected int getMajorVersion() {
                return version;
              }
            }) {
      for (KeyValue cell : cells) writer.append(cell);
      meta_blocks.forEach((name, text) -> writer.appendMetaBlock(name, new Text(text)));
    }
  }

  private HFileContext context(Configuration conf, boolean tags) {
    Encryption.Context encryption = Encryption.Context.NONE;
    if (encrypt) {
      conf.set(HConstants.CRYPTO_KEYPROVIDER_CONF_KEY, KeyProviderForTesting.class.getName());
      encryption = Encryption.newContext(conf).setCipher(Encryption.getCipher(conf, "AES"));
      encryption.setKey(encryption.getCipher().getRandomKey());
    }
    return new HFileContextBuilder()
        .withCompression(compression)
        .withDataBlockEncoding(encoding)
        .withChecksumType(checksum)
        .withBlockSize(block_size)
        .withIncludesMvcc(sequence_id > 0)
        .withIncludesTags(tags)
        .withCompressTags(compress_tags)
        .withEncryptionContext(encryption)
        .build();
  }
}
