package labcade;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Looks in the author's class for hooks that are misspelt, or have the wrong parameters. */
final class Hooks {
    private static final Map<String, String> DECLARATIONS =
            Map.of(
                    "start", "void start()",
                    "update", "void update()",
                    "onKey", "void onKey(String key, int seat)",
                    "onClick", "void onClick(int x, int y, int seat)",
                    "onCommand", "void onCommand(String text, int seat)",
                    "choose", "String choose(Scene scene)");

    /** These are what other libraries, and other people, call the kit's hooks. */
    private static final Map<String, String> OTHER_NAMES =
            Map.ofEntries(
                    Map.entry("setup", "start"),
                    Map.entry("init", "start"),
                    Map.entry("draw", "update"),
                    Map.entry("loop", "update"),
                    Map.entry("tick", "update"),
                    Map.entry("onTick", "update"),
                    Map.entry("keyPressed", "onKey"),
                    Map.entry("onKeyDown", "onKey"),
                    Map.entry("onKeyPress", "onKey"),
                    Map.entry("mousePressed", "onClick"),
                    Map.entry("onMouseDown", "onClick"));

    private static final Set<String> GAME_SETTINGS =
            Set.of("title help keys minSeats maxSeats width height background".split(" "));
    private static final Set<String> BOT_SETTINGS = Set.of("name", "game", "pace");

    private final List<Method> methods = new ArrayList<>();
    private final List<Field> fields = new ArrayList<>();
    /** Each spelling of the hooks that the class lacks, with the right one. */
    private final Map<String, String> missing = new TreeMap<>();

    private final Class<?> kit;
    private final Source source;

    Hooks(Class<?> type, Class<?> kit, Source source) {
        this.kit = kit;
        this.source = source;
        for (Class<?> own = type; own != kit; own = own.getSuperclass()) {
            methods.addAll(List.of(own.getDeclaredMethods()));
            fields.addAll(List.of(own.getDeclaredFields()));
        }
        for (Method hook : kit.getDeclaredMethods()) {
            String name = hook.getName();
            boolean isHook = DECLARATIONS.containsKey(name);
            if (isHook && methods.stream().noneMatch(it -> same(it, hook))) {
                missing.put(name, name);
            }
        }
        OTHER_NAMES.forEach((other, name) -> missing.compute(other, (a, b) -> missing.get(name)));
    }

    boolean has(String hook) {
        return !missing.containsKey(hook);
    }

    void check() {
        for (Method method : methods) {
            boolean isRight = DECLARATIONS.containsKey(method.getName()) && has(method.getName());
            if (!isRight && !method.isSynthetic()) {
                check(method);
            }
        }
        for (Field field : fields) {
            String name = field.getName();
            boolean isSetting = (kit == Game.class ? GAME_SETTINGS : BOT_SETTINGS).contains(name);
            if (isSetting && !Modifier.isStatic(field.getModifiers())) {
                String advice = "To change the setting, assign to it in your constructor.";
                Place place = source.find("[\\w>\\]]\\s+" + name + "\\s*[=;,]");
                Reports.warn("Your field \"" + name + "\" hides the kit's. " + advice, place);
            }
        }
    }

    private void check(Method method) {
        String name = method.getName();
        String owner = method.getDeclaringClass().getSimpleName();
        String near = Spelling.closest(name, missing.keySet());
        // A constructor gets a "void" when its class is renamed, since the compiler asks for one.
        boolean isLikeConstructor =
                Character.isUpperCase(name.charAt(0)) && method.getParameterCount() == 0;
        if (near == null && !isLikeConstructor) {
            return;
        }
        String call = Pattern.quote(name) + "\\s*\\(";
        if (!name.equals(owner) && source.count(call + "|::" + name) > 1) {
            return;
        }
        Place place = source.find("(?<!\\bne)\\w\\s+" + call);
        String unused = "Labcade never uses \"" + name + "\". ";
        if (near == null || name.equals(owner)) {
            String rule = "A constructor has its class's name, and no \"void\": ";
            Reports.warn(unused + rule + "public " + owner + "()", place);
        } else if (missing.get(near).equals(name)) {
            throw new Mistake("Write \"" + name + "\" as: public " + DECLARATIONS.get(name), place);
        } else {
            Reports.warn(unused + "Did you mean \"" + missing.get(near) + "\"?", place);
        }
    }

    /** Makes an object of the author's class. What its constructor throws is thrown on. */
    static <T> T construct(Class<T> type) {
        try {
            Constructor<T> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof RuntimeException) {
                throw (RuntimeException) thrown.getCause();
            }
            throw new ExceptionInInitializerError(thrown.getCause());
        } catch (ReflectiveOperationException unusable) {
            throw new Mistake(
                    type.getSimpleName()
                            + " needs a constructor with no parameters. It must not be abstract,"
                            + " and inside another class it must be static.");
        }
    }

    /** Returns the name that the author chose, or else that of their class. */
    static String nameOr(String chosen, Class<?> type) {
        return chosen == null || chosen.isEmpty() ? type.getSimpleName() : chosen;
    }

    private static boolean same(Method method, Method hook) {
        return method.getName().equals(hook.getName())
                && Arrays.equals(method.getParameterTypes(), hook.getParameterTypes());
    }
}
