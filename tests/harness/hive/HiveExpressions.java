import com.google.gson.Gson;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.RowResolver;
import org.apache.hadoop.hive.ql.parse.type.ExprNodeTypeCheck;
import org.apache.hadoop.hive.ql.parse.type.TypeCheckCtx;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.Text;

/**
 * Evaluates expressions with Hive's own parser, type checker and functions, on lines that Hive's
 * text SerDe reads. It takes one JSON request on standard input, and prints one JSON reply.
 */
public final class HiveExpressions {
  static final class Request {
    List<String> names;
    List<String> types;
    List<String> lines;
    List<String> expressions;
  }

  /** An expression's type and its values, or else why Hive refuses it. */
  record Outcome(String type, List<Object> values, String error) {}

  record Failure(String error) {}

  private final HiveConf conf = new HiveConf();
  private final RowResolver columns = new RowResolver();
  private final Request request;

  private HiveExpressions(Request request) {
    this.request = request;
    conf.set("hive.local.time.zone", "UTC");
    // hbulk compares a string with a decimal, as Hive does without this check.
    conf.set("hive.strict.checks.type.safety", "false");
    SessionState.setCurrentSessionState(new SessionState(conf, "hbulk"));
    SessionState.get().setupQueryCurrentTimestamp();
    for (int i = 0; i < request.names.size(); i++) {
      String name = request.names.get(i);
      var type = TypeInfoUtils.getTypeInfoFromTypeString(request.types.get(i));
      columns.put("t", name, new ColumnInfo(name, type, "t", false));
    }
  }

  private LazySimpleSerDe serDe(List<String> names, List<String> types) throws Exception {
    Properties table = new Properties();
    table.setProperty("columns", String.join(",", names));
    table.setProperty("columns.types", String.join(":", types));
    LazySimpleSerDe serDe = new LazySimpleSerDe();
    serDe.initialize(conf, table, null);
    return serDe;
  }

  private Outcome evaluate(String text) {
    try {
      LazySimpleSerDe reader = serDe(request.names, request.types);
      // The brackets make the parser read all of the text.
      ASTNode syntax = new ParseDriver().parseExpression("(" + text + ")");
      TypeCheckCtx context = new TypeCheckCtx(columns);
      ExprNodeDesc expression = ExprNodeTypeCheck.genExprNode(syntax, context).get(syntax);
      if (expression == null) return new Outcome(null, null, context.getError());
      ExprNodeEvaluator<?> evaluator = ExprNodeEvaluatorFactory.get(expression, conf);
      ObjectInspector result = evaluator.initialize(reader.getObjectInspector());
      ObjectInspector row =
          ObjectInspectorFactory.getStandardStructObjectInspector(List.of("c"), List.of(result));
      LazySimpleSerDe writer = serDe(List.of("c"), List.of("string"));
      List<Object> values = new ArrayList<>();
      for (String line : request.lines) {
        try {
          Object value = evaluator.evaluate(reader.deserialize(new Text(line)));
          Text printed = (Text) writer.serialize(Collections.singletonList(value), row);
          values.add(new String(printed.copyBytes(), StandardCharsets.ISO_8859_1));
        } catch (Exception | AssertionError e) {
          values.add(new Failure(e.toString()));
        }
      }
      return new Outcome(expression.getTypeString(), values, null);
    } catch (Exception | AssertionError e) {
      return new Outcome(null, null, e.toString());
    }
  }

  public static void main(String[] arguments) {
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    Gson json = new Gson();
    Request request =
        json.fromJson(new InputStreamReader(System.in, StandardCharsets.UTF_8), Request.class);
    HiveExpressions hive = new HiveExpressions(request);
    out.println(json.toJson(request.expressions.stream().map(hive::evaluate).toList()));
    System.exit(0);
  }
}
