import java.io.*;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.text.*;
import java.util.*;

/** For each line of kind, mask and value, prints the value by the mask, and then what that text reads back as. */
public class Masks {
  public static void main(String[] arguments) throws Exception {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var out = new PrintStream(new BufferedOutputStream(System.out), false, StandardCharsets.UTF_8);
    var utc = TimeZone.getTimeZone("UTC");
    for (String line; (line = in.readLine()) != null; ) {
      var parts = line.split("\t");
      if (parts[0].equals("timestamp")) {
        var calendar = new GregorianCalendar(utc);
        calendar.setGregorianChange(new Date(Long.MIN_VALUE));
        var format = new SimpleDateFormat(parts[1], Locale.US);
        format.setCalendar(calendar);
        format.set2DigitYearStart(new Date(-631152000000L));
        var text = format.format(new Date(Long.parseLong(parts[2])));
        out.println(text + "\t" + format.parse(text).getTime());
      } else {
        var format = new DecimalFormat(parts[1], new DecimalFormatSymbols(Locale.US));
        format.setParseBigDecimal(true);
        var text = format.format(parts[0].equals("float") ? (Object) Double.valueOf(parts[2]) : new BigDecimal(parts[2]));
        out.println(text + "\t" + ((BigDecimal) format.parse(text)).stripTrailingZeros().toPlainString());
      }
    }
    out.flush();
  }
}
