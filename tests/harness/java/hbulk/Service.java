package hbulk;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import org.apache.hadoop.util.StringUtils;
import org.apache.hbase.thirdparty.com.google.gson.Gson;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/**
 * Makes a JVM answer JSON lines. Each request on standard input names an {@code op}, and gets
 * {@code {"result": ...}} or {@code {"error": ...}} on standard output. The JVM ends when standard
 * input closes or its lifetime is over, so it never outlives a caller that was killed.
 */
final class Service {
  static final Gson GSON = new Gson();

  interface Handler {
    Object handle(String op, JsonObject request) throws Exception;
  }

  private Service() {}

  static void serve(long lifetimeSeconds, Callable<Handler> start) {
    PrintStream replies = System.out;
    System.setOut(System.err); // Hadoop and HBase's tools print as they please.
    TimerTask expire =
        new TimerTask() {
          @Override
          public void run() {
            System.err.println("Ending after the lifetime of " + lifetimeSeconds + " s");
            Runtime.getRuntime().halt(1);
          }
        };
    new Timer(true).schedule(expire, lifetimeSeconds * 1000);

    int status = 0;
    try (var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
      Handler handler = start.call();
      for (String line; (line = in.readLine()) != null; ) {
        replies.println(GSON.toJson(answer(handler, GSON.fromJson(line, JsonObject.class))));
        replies.flush();
      }
    } catch (Throwable e) {
      e.printStackTrace();
      status = 1;
    }
    Runtime.getRuntime().halt(status); // The data is disposable; a clean shutdown takes seconds.
  }

  private static Object answer(Handler handler, JsonObject request) {
    try {
      Object result = handler.handle(request.get("op").getAsString(), request);
      return Collections.singletonMap("result", result);
    } catch (Exception | AssertionError e) {
      return Collections.singletonMap("error", StringUtils.stringifyException(e));
    }
  }
}
