import java.io.*;
import java.lang.reflect.Field;
import java.util.*;
import org.apache.storm.Config;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.validation.ConfigValidation;

/**
 * Reads JSON values, one a line. Prints each key that Nimbus validates, and a y or an n for each value.
 * The first argument is how many of the values to try, and the others are keys to try on all.
 */
public class Validators {
    public static void main(String[] args) throws Exception {
        List<String> values = new BufferedReader(new InputStreamReader(System.in)).lines().toList();
        for (Field field : Config.class.getDeclaredFields()) {
            if (!ConfigValidation.isFieldAllowed(field)) {
                continue;
            }
            String key = (String) field.get(null);
            StringBuilder verdicts = new StringBuilder();
            for (String value : List.of(args).contains(key) ? values : values.subList(0, Integer.parseInt(args[0]))) {
                try {
                    ConfigValidation.validateField(field, Collections.singletonMap(key, JSONValue.parse(value)));
                    verdicts.append('y');
                } catch (RuntimeException refused) {
                    verdicts.append('n');
                }
            }
            System.out.println("key " + key + " " + verdicts);
        }
    }
}
