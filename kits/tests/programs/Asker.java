import java.lang.reflect.Method;
import java.nio.file.Path;

/** Asks for a link as a program does, but connects to nothing, as asker.py does. */
public class Asker {
    public static void main(String[] args) throws ReflectiveOperationException {
        Method askFor = Class.forName("labcade.Link").getDeclaredMethod("askFor", Path.class);
        askFor.setAccessible(true);
        System.out.println("chose " + askFor.invoke(null, Path.of("")));
    }
}
