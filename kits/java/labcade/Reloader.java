package labcade;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Notices when the author saves, and loads the game again here, so a debugger stays on. */
final class Reloader {
    private static boolean isLoading;

    private final Source source;
    private final String mainClass;
    private final String[] arguments;
    private final Map<Path, List<Long>> stamps = new HashMap<>();
    private final Set<Path> tops = new HashSet<>();
    private final boolean canCompile = ModuleLayer.boot().findModule("jdk.compiler").isPresent();
    private boolean isChanging;

    /** Carries the new game out of the author's {@code main}, when that is run again. */
    private static final class Reloaded extends Error {
        private static final long serialVersionUID = 1;

        private final Class<? extends Game> type;

        Reloaded(Class<? extends Game> type) {
            this.type = type;
        }
    }

    Reloader(Source source, StackTraceElement caller, String[] arguments) {
        this.source = source;
        this.arguments = arguments.clone();
        mainClass = caller == null ? source.type.getName() : caller.getClassName();
        if (source.file != null && canCompile) {
            tops.add(source.file);
            Path main = source.root.resolve(mainClass.replace('.', '/') + ".java");
            if (main.toFile().isFile()) {
                tops.add(main);
            }
            watchSources();
        }
    }

    /** Stops a call of {@code run} that comes from a reloaded {@code main}. */
    static void intercept(Class<? extends Game> type) {
        if (isLoading) {
            throw new Reloaded(type);
        }
    }

    /** Says what saving will do. */
    String promise() {
        if (source.file == null) {
            return "Its source is not in this folder, so saving does not restart it.";
        }
        return canCompile
                ? "Saving your source restarts the game."
                : "This Java has no compiler, so saving does not restart it.";
    }

    void watch(Collection<Path> files) {
        if (!tops.isEmpty()) {
            files.forEach(file -> stamps.computeIfAbsent(file, Reloader::stamp));
        }
    }

    /**
     * Says whether a file has changed, and has stayed the same since the last call. The wait lets
     * an editor finish writing.
     */
    boolean wasSaved() {
        boolean wasChanging = isChanging;
        Map<Path, List<Long>> before = new HashMap<>(stamps);
        stamps.replaceAll((file, old) -> stamp(file));
        isChanging = !stamps.equals(before);
        return wasChanging && !isChanging;
    }

    /** Compiles the sources, and runs {@code main} again as far as its call of {@code run}. */
    Runner load() throws IOException, ReflectiveOperationException {
        ClassLoader loader = Recompiler.compile(source, watchSources());
        Class<? extends Game> type;
        isLoading = true;
        try {
            Method main = loader.loadClass(mainClass).getDeclaredMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) arguments.clone());
            throw new Mistake("main no longer calls run.");
        } catch (NoSuchMethodException noUsualMain) {
            type = loader.loadClass(source.type.getName()).asSubclass(Game.class);
        } catch (InvocationTargetException thrown) {
            if (!(thrown.getCause() instanceof Reloaded)) {
                throw thrown;
            }
            type = ((Reloaded) thrown.getCause()).type;
        } finally {
            isLoading = false;
        }
        return new Runner(type, new Source(type, source.file.getFileName().toString()));
    }

    /** Watches and returns the sources that the game leads to, and not a bot beside them. */
    private Set<Path> watchSources() {
        List<Path> others = new ArrayList<>();
        Source.foldersUnder(source.root).forEach(folder -> others.addAll(Source.list(folder)));
        others.removeIf(it -> !it.toString().endsWith(".java"));
        others.removeIf(it -> it.getParent().endsWith("labcade"));
        Set<Path> used = new LinkedHashSet<>(tops);
        Deque<Path> waiting = new ArrayDeque<>(tops);
        while (!waiting.isEmpty()) {
            String code = Source.code(waiting.remove()).replaceAll("\"[^\"\n]*\"", "");
            Set<String> words = new HashSet<>(List.of(code.split("(?U)\\W+")));
            for (Path other : others) {
                String name = other.getFileName().toString().replace(".java", "");
                if (words.contains(name) && isInItsPackage(other) && used.add(other)) {
                    waiting.add(other);
                }
            }
        }
        watch(used);
        return used;
    }

    /** Tells a source from an old copy of it in another folder. */
    private boolean isInItsPackage(Path file) {
        Matcher line = Pattern.compile("(?U)\\bpackage\\s+([\\w.]+)").matcher(Source.code(file));
        String folder = line.find() ? line.group(1).replace('.', '/') : "";
        return source.root.resolve(folder).equals(file.getParent());
    }

    private static List<Long> stamp(Path path) {
        File file = path.toFile();
        return List.of(file.lastModified(), file.length());
    }
}
