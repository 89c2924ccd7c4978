import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** JDBC, against the server whose URL is the first argument. Run it with assertions on. */
final class Shop {
  public static void main(String[] arguments) throws SQLException {
    try (Connection db = DriverManager.getConnection(arguments[0])) {
      db.createStatement().execute(
          "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_generate(), item text)");
      long one = Long.parseLong(insert(db, List.of("tea")).get(0));
      List<String> many = insert(db, Collections.nCopies(1000, "milk"));
      assert one > 1L << 53;
      assert rows(db, "SELECT item FROM orders WHERE id = ?", one).equals(List.of("tea"));

      OffsetDateTime since = OffsetDateTime.now().minusHours(1);
      String newest = "SELECT id FROM orders WHERE snowflake_timestamp(id) >= ?"
          + " ORDER BY snowflake_timestamp(id) DESC LIMIT 10";
      Collections.reverse(many);
      assert rows(db, newest, since).equals(many.subList(0, 10));
      String plan = rows(db, "EXPLAIN " + newest, since).toString();
      assert plan.contains("Index Cond") && !plan.contains("Sort") : plan;

      for (String call : List.of("objectid_generate()", "ulid_generate()", "typeid_generate('')")) {
        String id = rows(db, "SELECT " + call + " WHERE ?", true).get(0);
        assert rows(db, "SELECT " + call + " > ?", id).equals(List.of("t"));
      }
      db.createStatement().execute("CREATE TABLE sales (id snowflake)");
      assert rows(db, "INSERT INTO sales VALUES (?) RETURNING id", one).equals(List.of("" + one));
      String byText = "SELECT id FROM sales WHERE id = ?::bigint";
      assert rows(db, byText, "" + one).equals(List.of("" + one));
      assert rows(db, "SELECT snowflake_node(1, ?)", "sonyflake").equals(List.of("1"));
    }
  }

  private static List<String> insert(Connection db, List<String> items) throws SQLException {
    PreparedStatement insert =
        db.prepareStatement("INSERT INTO orders (item) VALUES (?)", new String[] {"id"});
    for (String item : items) {
      insert.setString(1, item);
      insert.addBatch();
    }
    insert.executeBatch();
    ResultSet keys = insert.getGeneratedKeys();
    List<String> ids = new ArrayList<>();
    while (keys.next()) {
      ids.add(Long.toString(keys.getLong("id")));
    }
    return ids;
  }

  private static List<String> rows(Connection db, String sql, Object value) throws SQLException {
    PreparedStatement query = db.prepareStatement(sql);
    query.setObject(1, value);
    List<String> rows = new ArrayList<>();
    for (ResultSet result = query.executeQuery(); result.next(); ) {
      rows.add(result.getString(1));
    }
    return rows;
  }
}
