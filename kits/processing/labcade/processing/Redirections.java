package labcade.processing;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Says which classes and methods stand in for others, by their names in class files. */
final class Redirections {
    private static final String APPLET = "processing/core/PApplet";
    private static final Map<String, Class<?>> SUBCLASSES = new HashMap<>();
    private static final Map<String, Class<?>> OWNERS = new HashMap<>();
    private static final Set<String> METHODS = new HashSet<>();

    static {
        SUBCLASSES.put(APPLET, Sketch.class);
        addMethods(APPLET, Sketch.class);
        for (Class<?> owner : Calls.class.getClasses()) {
            addMethods(owner.getSimpleName(), owner);
        }
        for (Class<?> substitute : Substitutes.class.getClasses()) {
            SUBCLASSES.put(name(substitute.getSuperclass()), substitute);
        }
    }

    private Redirections() {}

    /** Returns the class to create or extend in place of this one, or null. */
    static String subclass(String original) {
        return SUBCLASSES.containsKey(original) ? name(SUBCLASSES.get(original)) : null;
    }

    static boolean subclassHasConstructor(String original, String descriptor) {
        for (Constructor<?> constructor : SUBCLASSES.get(original).getConstructors()) {
            if (descriptor(void.class, constructor.getParameterTypes()).equals(descriptor)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the class whose static method of this name and descriptor stands in, or null. */
    static String owner(String original, String method, String descriptor) {
        boolean isJava = original.startsWith("java/");
        String key = isJava ? original.substring(original.lastIndexOf('/') + 1) : original;
        return METHODS.contains(key + "." + method + descriptor) ? name(OWNERS.get(key)) : null;
    }

    private static void addMethods(String key, Class<?> owner) {
        OWNERS.put(key, owner);
        for (Method method : owner.getDeclaredMethods()) {
            int modifiers = method.getModifiers();
            if (Modifier.isPublic(modifiers) && Modifier.isStatic(modifiers)) {
                String descriptor = descriptor(method.getReturnType(), method.getParameterTypes());
                METHODS.add(key + "." + method.getName() + descriptor);
            }
        }
    }

    private static String descriptor(Class<?> result, Class<?>[] parameters) {
        return MethodType.methodType(result, parameters).toMethodDescriptorString();
    }

    private static String name(Class<?> type) {
        return type.getName().replace('.', '/');
    }
}
