import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.mapreduce.HFileOutputFormat2;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Tuple2;

/**
 * The fastest way we know to make HFiles with Spark and {@link HFileOutputFormat2}. Whole rows are
 * shuffled by region and sorted in Spark's binary form; they become text, and then cells, only as
 * they are written. It trusts its input (a distinct string key first, no nulls) and does not sync.
 */
public final class SparkPeer {
  private static final byte[] FAMILY = {'d'};
  private static final String CODEC = "hbase.io.compress.snappy.codec";

  /** {@code splitKeys} are as HBase prints them, and {@code codec} is a class for Snappy. */
  public static void write(
      Dataset<Row> rows, List<String> splitKeys, long timestamp, String codec, String output) {
    byte[][] splits = splitKeys.stream().map(Bytes::toBytesBinary).toArray(byte[][]::new);
    UDF1<byte[], Integer> region =
        key -> Math.abs(Arrays.binarySearch(splits, key, Arrays::compareUnsigned) + 1);
    String[] names = rows.columns();
    Arrays.sort(names, 1, names.length);
    byte[][] qualifiers = Bytes.toByteArrays(names);
    Column key = col(names[0]);

    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.mapreduce.hfileoutputformat.table.name", "orders");
    conf.set("hbase.mapreduce.hfileoutputformat.compression", "snappy");
    conf.set("hbase.hfileoutputformat.families.bloomtype", "orders%3Bd=ROW");
    conf.setBoolean("hbase.bulkload.locality.sensitive.enabled", false);
    conf.setInt("mapreduce.fileoutputcommitter.algorithm.version", 2);
    conf.set("fs.file.impl", RawLocalFileSystem.class.getName()); // Spares it the .crc files.
    conf.setBoolean("fs.file.impl.disable.cache", true);

    rows.repartitionById(
            splits.length + 1, udf(region, DataTypes.IntegerType).apply(key.cast("binary")))
        .sortWithinPartitions(key)
        .select(Arrays.stream(names).map(name -> col(name).cast("string")).toArray(Column[]::new))
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitionsToPair(
            sorted -> {
              Configuration choice = new Configuration(false);
              choice.set(CODEC, codec);
              Compression.Algorithm.SNAPPY.reload(choice);
              return new Cells(sorted, qualifiers, timestamp);
            })
        .saveAsNewAPIHadoopFile(
            output, ImmutableBytesWritable.class, KeyValue.class, HFileOutputFormat2.class, conf);
  }

  private static final class Cells implements Iterator<Tuple2<ImmutableBytesWritable, KeyValue>> {
    private final Iterator<InternalRow> rows;
    private final byte[][] qualifiers;
    private final long timestamp;
    private final ImmutableBytesWritable key = new ImmutableBytesWritable();
    private InternalRow row;
    private int field;

    Cells(Iterator<InternalRow> rows, byte[][] qualifiers, long timestamp) {
      this.rows = rows;
      this.qualifiers = qualifiers;
      this.timestamp = timestamp;
      field = qualifiers.length;
    }

    @Override
    public boolean hasNext() {
      return field < qualifiers.length || rows.hasNext();
    }

    @Override
    public Tuple2<ImmutableBytesWritable, KeyValue> next() {
      if (field == qualifiers.length) {
        row = rows.next();
        key.set(row.getBinary(0));
        field = 1;
      }
      return new Tuple2<>(key, cell(qualifiers[field], row.getUTF8String(field++)));
    }

    /** Lays out a KeyValue directly; its constructors check and copy more. */
    private KeyValue cell(byte[] qualifier, UTF8String value) {
      int keyLength =
          KeyValue.KEY_INFRASTRUCTURE_SIZE + key.getLength() + FAMILY.length + qualifier.length;
      byte[] bytes = new byte[KeyValue.KEYVALUE_INFRASTRUCTURE_SIZE + keyLength + value.numBytes()];
      int at = Bytes.putInt(bytes, 0, keyLength);
      at = Bytes.putInt(bytes, at, value.numBytes());
      at = Bytes.putShort(bytes, at, (short) key.getLength());
      at = Bytes.putBytes(bytes, at, key.get(), 0, key.getLength());
      at = Bytes.putByte(bytes, at, (byte) FAMILY.length);
      at = Bytes.putBytes(bytes, at, FAMILY, 0, FAMILY.length);
      at = Bytes.putBytes(bytes, at, qualifier, 0, qualifier.length);
      at = Bytes.putLong(bytes, at, timestamp);
      at = Bytes.putByte(bytes, at, KeyValue.Type.Put.getCode());
      value.writeToMemory(bytes, Platform.BYTE_ARRAY_OFFSET + at);
      return new KeyValue(bytes, 0, bytes.length);
    }
  }
}
