package hbulk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The fastest way we know to make HFiles with HBase's own writer: hold the input in one array, sort
 * its records in parallel by a key prefix, and give each core a range and a {@link
 * StoreFileWriter}. It trusts its input (under 2 GiB, LF line ends, a distinct unquoted key first
 * in every record, no field missing) and does not sync.
 *
 * <p>Arguments: INPUT OUTPUT tsv|csv FAMILY QUALIFIER,... COMPRESSION ENCODING BLOOM TIMESTAMP.
 */
public final class JavaWriter {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final class Line implements Comparable<Line> {
    final int start;
    final int keyEnd;
    long prefix;

    Line(int start, int keyEnd) {
      this.start = start;
      this.keyEnd = keyEnd;
    }

    @Override
    public int compareTo(Line other) {
      return prefix != other.prefix
          ? Long.compareUnsigned(prefix, other.prefix)
          : Arrays.compareUnsigned(text, start, keyEnd, text, other.start, other.keyEnd);
    }
  }

  private final byte[] text; // Padded, so that a word can be read at any offset.
  private final int size;
  private final boolean csv;
  private final byte separator;

  private JavaWriter(String input, boolean csv) throws IOException {
    this.csv = csv;
    separator = (byte) (csv ? ',' : '\t');
    try (FileChannel in = FileChannel.open(java.nio.file.Path.of(input))) {
      size = Math.toIntExact(in.size());
      text = new byte[size + Long.BYTES];
      onEveryCore(core -> read(in, share(size, core), share(size, core + 1)));
    }
  }

  public static void main(String[] args) throws IOException {
    JavaWriter job = new JavaWriter(args[0], args[2].equals("csv"));
    Line[] lines = job.sortedLines();

    Configuration conf = HBaseConfiguration.create();
    FileSystem fs = new RawLocalFileSystem(); // Spares it the .crc files.
    fs.initialize(URI.create("file:///"), conf);
    byte[] family = Bytes.toBytes(args[3]);
    byte[][] qualifiers = Bytes.toByteArrays(args[4].split(","));
    long timestamp = Long.parseLong(args[8]);
    onEveryCore(
        core -> {
          int from = share(lines.length, core);
          int to = share(lines.length, core + 1);
          var context =
              new HFileContextBuilder()
                  .withCompression(Compression.Algorithm.valueOf(upper(args[5])))
                  .withDataBlockEncoding(DataBlockEncoding.valueOf(upper(args[6])))
                  .withColumnFamily(family);
          StoreFileWriter writer =
              new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, fs)
                  .withOutputDir(new Path(args[1], args[3]))
                  .withBloomType(BloomType.valueOf(upper(args[7])))
                  .withMaxKeyCount(to - from)
                  .withFileContext(context.build())
                  .build();
          job.write(Arrays.asList(lines).subList(from, to), family, qualifiers, timestamp, writer);
          writer.appendFileInfo(HStoreFile.BULKLOAD_TIME_KEY, Bytes.toBytes(timestamp));
          writer.appendTrackedTimestampsToMetadata();
          writer.close();
        });
  }

  private void read(FileChannel in, int from, int to) throws IOException {
    while (from < to) { // Small reads keep the JDK's bounce buffer in cache.
      from += in.read(ByteBuffer.wrap(text, from, Math.min(to - from, 1 << 18)), from);
    }
  }

  private Line[] sortedLines() {
    int[] cuts = cuts();
    Line[] lines =
        IntStream.range(0, CORES)
            .parallel()
            .mapToObj(core -> lines(cuts[core], cuts[core + 1]))
            .flatMap(List::stream)
            .toArray(Line[]::new);
    int shared = Arrays.stream(lines).parallel().mapToInt(l -> shared(lines[0], l)).min().orElse(0);
    Arrays.stream(lines).parallel().forEach(line -> line.prefix = prefix(line, shared));
    Arrays.parallelSort(lines);
    return lines;
  }

  /** Cuts the text at record starts, a share for each core. */
  private int[] cuts() {
    int[] cuts = new int[CORES + 1];
    for (int core = 1; core < CORES; core++) {
      int at = Math.max(share(size, core), cuts[core - 1]);
      boolean quoted = false;
      if (csv) {
        for (int i = find(cuts[core - 1], '"', '"'); i < at; i = find(i + 1, '"', '"')) {
          quoted = !quoted;
        }
      }
      cuts[core] = nextLine(at, quoted);
    }
    cuts[CORES] = size;
    return cuts;
  }

  private List<Line> lines(int from, int to) {
    List<Line> lines = new ArrayList<>();
    while (from < to) {
      int keyEnd = find(from, separator, separator);
      lines.add(new Line(from, keyEnd));
      from = nextLine(keyEnd, false);
    }
    return lines;
  }

  private int nextLine(int at, boolean quoted) {
    for (; (at = find(at, '\n', csv ? '"' : '\n')) < size; at++) {
      if (text[at] == '"') {
        quoted = !quoted;
      } else if (!quoted) {
        return at + 1;
      }
    }
    return size;
  }

  private int shared(Line a, Line b) {
    int at = Arrays.mismatch(text, a.start, a.keyEnd, text, b.start, b.keyEnd);
    return at < 0 ? a.keyEnd - a.start : at;
  }

  /** The eight key bytes after those that all keys share, padded with zeros. */
  private long prefix(Line line, int shared) {
    long word = Long.reverseBytes((long) LONGS.get(text, line.start + shared));
    int length = line.keyEnd - line.start - shared;
    return length >= Long.BYTES ? word : word & ~(-1L >>> 8 * length);
  }

  private void write(
      List<Line> lines, byte[] family, byte[][] qualifiers, long timestamp, StoreFileWriter writer)
      throws IOException {
    int[] order =
        IntStream.range(0, qualifiers.length)
            .boxed()
            .sorted(Comparator.comparing(i -> qualifiers[i], Bytes.BYTES_COMPARATOR))
            .mapToInt(i -> i)
            .toArray();
    int[] starts = new int[qualifiers.length];
    int[] ends = new int[qualifiers.length];
    for (Line line : lines) {
      split(line.keyEnd + 1, starts, ends);
      for (int i : order) {
        writer.append(cell(line, family, qualifiers[i], timestamp, starts[i], ends[i]));
      }
    }
  }

  /** Lays out a KeyValue directly; its constructors check and copy more. */
  private KeyValue cell(Line line, byte[] family, byte[] qualifier, long ts, int start, int end) {
    int rowLength = line.keyEnd - line.start;
    int keyLength = KeyValue.KEY_INFRASTRUCTURE_SIZE + rowLength + family.length + qualifier.length;
    byte[] bytes = new byte[KeyValue.KEYVALUE_INFRASTRUCTURE_SIZE + keyLength + end - start];
    int at = Bytes.putInt(bytes, 0, keyLength);
    at = Bytes.putInt(bytes, at, end - start);
    at = Bytes.putShort(bytes, at, (short) rowLength);
    at = Bytes.putBytes(bytes, at, text, line.start, rowLength);
    at = Bytes.putByte(bytes, at, (byte) family.length);
    at = Bytes.putBytes(bytes, at, family, 0, family.length);
    at = Bytes.putBytes(bytes, at, qualifier, 0, qualifier.length);
    at = Bytes.putLong(bytes, at, ts);
    at = Bytes.putByte(bytes, at, KeyValue.Type.Put.getCode());
    Bytes.putBytes(bytes, at, text, start, end - start);
    return new KeyValue(bytes, 0, bytes.length);
  }

  /** Finds the fields that begin at {@code at}, unquoting them in place. */
  private void split(int at, int[] starts, int[] ends) {
    for (int i = 0; i < starts.length; i++, at++) {
      starts[i] = at;
      if (csv && text[at] == '"') {
        int end = at;
        while (text[++at] != '"' || text[++at] == '"') text[end++] = text[at];
        ends[i] = end;
      } else {
        ends[i] = at = find(at, separator, '\n');
      }
    }
  }

  /** The offset of the next {@code a} or {@code b}, else the size; a word at a time. */
  private int find(int at, int a, int b) {
    final long ones = 0x0101010101010101L;
    for (; at < size; at += Long.BYTES) {
      long word = (long) LONGS.get(text, at);
      long x = word ^ a * ones;
      long y = word ^ b * ones;
      long hits = ((x - ones) & ~x | (y - ones) & ~y) & ones << 7;
      if (hits != 0) return at + (Long.numberOfTrailingZeros(hits) >> 3);
    }
    return size;
  }

  private static int share(int total, int core) {
    return (int) ((long) total * core / CORES);
  }

  private static String upper(String name) {
    return name.toUpperCase(Locale.ROOT);
  }

  private interface Task {
    void run(int core) throws IOException;
  }

  private static void onEveryCore(Task task) {
    IntStream.range(0, CORES)
        .parallel()
        .forEach(
            core -> {
              try {
                task.run(core);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }
}
