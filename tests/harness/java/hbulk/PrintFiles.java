package hbulk;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.io.hfile.HFilePrettyPrinter;

/**
 * Runs HFilePrettyPrinter for each line of tab-separated arguments on standard input, and ends each
 * run's output with a form feed. It calls only what HBase 1.x to 3.x have in common.
 */
public final class PrintFiles {
  private PrintFiles() {}

  public static void main(String[] args) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    var in = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = in.readLine()) != null; System.out.print('\f')) {
      if (new HFilePrettyPrinter(conf).run(line.split("\t")) != 0) System.exit(1);
    }
    System.out.flush();
    System.exit(0);
  }
}
