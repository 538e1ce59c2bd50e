package labcade;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The source file of one of the author's classes, wherever an IDE or a build tool keeps it. */
final class Source {
    private static final List<String> USUAL_ROOTS = List.of("", "src", "src/main/java");
    /** A program that is started in a home folder must not search all of it. */
    private static final int MOST_FOLDERS = 300;

    private static final Pattern STRING_OR_COMMENT =
            Pattern.compile("\"[^\"\n]*\"|//[^\n]*|(?s:/\\*.*?\\*/)");
    private static final Path WORKING = Path.of("").toAbsolutePath();

    final Class<?> type;
    /** This is null if the source is not there, as with a jar. */
    final Path file;
    /** The folder that the source's packages start from. */
    final Path root;

    private String code;

    Source(Class<?> type) {
        this(type, null);
    }

    /** A class that is not public may be in a file with another name. */
    Source(Class<?> type, String fileName) {
        this.type = type;
        String own = type.getName().replaceAll(".*\\.|\\$.*", "") + ".java";
        String folder = type.getPackageName().replace('.', '/');
        Path found = locate(Path.of(folder, own));
        file = found == null && fileName != null ? locate(Path.of(folder, fileName)) : found;
        Path above = file == null ? WORKING : file.getParent();
        for (int i = folder.isEmpty() ? 0 : folder.split("/").length; file != null && i > 0; i--) {
            above = above.getParent();
        }
        root = above;
    }

    /** Returns the folder that counts as beside the source. */
    Path folder() {
        return file == null ? WORKING : file.getParent();
    }

    /** Returns the folders that may hold the program's pictures, sounds and levels. */
    Set<Path> homes() {
        Path resources = root.resolveSibling("resources");
        return new LinkedHashSet<>(List.of(folder(), root, resources, WORKING));
    }

    /** Counts the matches of a pattern in the source, outside its comments. */
    long count(String pattern) {
        return Pattern.compile("(?<!\\w)(?:" + pattern + ")").matcher(code()).results().count();
    }

    /** Returns the line of a pattern's first match, or null. */
    Place find(String pattern) {
        Matcher match = Pattern.compile(pattern).matcher(code());
        if (!match.find()) {
            return null;
        }
        int line = code().substring(0, match.end()).split("\n", -1).length;
        return new Place(file.getFileName().toString(), line);
    }

    private String code() {
        code = code == null ? code(file) : code;
        return code;
    }

    /** Returns a source without its comments, with every other line in its place. */
    static String code(Path file) {
        Matcher parts = STRING_OR_COMMENT.matcher(read(file));
        return parts.replaceAll(
                it -> it.group().startsWith("\"") ? "$0" : it.group().replaceAll("[^\n]", ""));
    }

    /** Returns a file's text, or nothing if it cannot be read. */
    static String read(Path file) {
        try {
            return file == null ? "" : Art.decode(Files.readAllBytes(file));
        } catch (IOException unreadable) {
            return "";
        }
    }

    /** Returns a folder's entries in order, or none if it cannot be read. */
    static List<Path> list(Path folder) {
        File[] entries = folder.toFile().listFiles();
        Stream<File> all = entries == null ? Stream.empty() : Stream.of(entries);
        return all.sorted().map(File::toPath).collect(Collectors.toList());
    }

    /** Returns a folder and those inside it, the nearest first. */
    static List<Path> foldersUnder(Path top) {
        List<Path> found = new ArrayList<>();
        Deque<Path> waiting = new ArrayDeque<>(List.of(top));
        while (!waiting.isEmpty() && found.size() < MOST_FOLDERS) {
            found.add(waiting.peek());
            for (Path entry : list(waiting.remove())) {
                if (!entry.getFileName().toString().startsWith(".") && Files.isDirectory(entry)) {
                    waiting.add(entry);
                }
            }
        }
        return found;
    }

    /** Returns the jar, the folder or the source file that a class was loaded from, or null. */
    static Path origin(Class<?> type) {
        CodeSource code = type.getProtectionDomain().getCodeSource();
        try {
            boolean isKnown = code != null && code.getLocation() != null;
            return isKnown ? Path.of(code.getLocation().toURI()) : null;
        } catch (URISyntaxException | RuntimeException notAFile) {
            return null;
        }
    }

    private Path locate(Path relative) {
        String launched = System.getProperty("jdk.launcher.sourcefile");
        if (launched != null && Path.of(launched).toAbsolutePath().endsWith(relative)) {
            return Path.of(launched).toAbsolutePath();
        }
        Path origin = origin(type);
        List<Path> projects = new ArrayList<>();
        projects.add(origin == null ? WORKING : origin);
        projects.add(WORKING);
        // Build tools keep classes up to four folders inside the project.
        Stream.iterate(origin, it -> it != null, Path::getParent).limit(5).forEach(projects::add);
        Stream<Path> usual = projects.stream().flatMap(it -> USUAL_ROOTS.stream().map(it::resolve));
        Stream<Path> others = Stream.of(WORKING).flatMap(it -> foldersUnder(it).stream());
        return Stream.concat(usual, others)
                .map(it -> it.resolve(relative))
                .filter(Files::isRegularFile)
                .findFirst()
                .orElse(null);
    }
}
