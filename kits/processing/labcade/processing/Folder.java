package labcade.processing;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import processing.data.JSONObject;

/**
 * The working folder as a sketch sees it. A start's files hide the project's own, which are never
 * written to. A path that worked on its author's machine is found here too.
 */
final class Folder {
    /** Where Processing and the usual build tools look for a project's resources. */
    private static final String[] ROOTS = {
        "data", ".", "src/main/resources", "resources", "res", "src/resources", "src"
    };

    private static final int MAX_EXAMPLE_BYTES = 1 << 20;

    private final Map<String, File> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, File> found = new HashMap<>();
    private File temporary;

    /** Replaces the files that the last start gave. */
    void give(JSONObject files) throws IOException {
        discardGivenFiles();
        for (Object key : files.keys()) {
            String name = String.join("/", parts(key.toString()));
            if (name.isEmpty() || name.startsWith("..")) {
                continue;
            }
            if (temporary == null) {
                temporary = Files.createTempDirectory("labcade-sketch").toFile();
            }
            File file = new File(temporary, name);
            Files.createDirectories(file.toPath().getParent());
            String text = savedLikeOwn(name, files.getString(key.toString()));
            Files.write(file.toPath(), text.getBytes(StandardCharsets.UTF_8));
            given.put(name, file);
        }
    }

    /**
     * Gives a text the line ends of the project's own file of that name or kind. Some sketches read
     * only what their author's editor wrote.
     */
    private static String savedLikeOwn(String name, String text) throws IOException {
        File own = findOwn(name, parts(name));
        String extension = name.substring(Math.max(0, name.lastIndexOf('.')));
        for (File entry : list(new File("."))) {
            own = own == null && entry.getName().endsWith(extension) ? entry : own;
        }
        if (own == null || !own.isFile() || own.length() > MAX_EXAMPLE_BYTES) {
            return text;
        }
        String example = new String(Files.readAllBytes(own.toPath()), StandardCharsets.ISO_8859_1);
        String lines = text.replace("\r\n", "\n").replaceFirst("\n\\z", "");
        lines += example.endsWith("\n") ? "\n" : "";
        boolean hasReturns = example.contains("\r\n") || text.contains("\r\n");
        return hasReturns ? lines.replace("\n", "\r\n") : lines;
    }

    void discardGivenFiles() {
        if (temporary != null) {
            delete(temporary);
        }
        temporary = null;
        given.clear();
        found.clear();
    }

    /** Returns the path to open, which is the sketch's own if nothing better is found. */
    String resolve(String path) {
        File file = path == null || path.isEmpty() ? null : find(path);
        return file == null ? path : file.getPath();
    }

    /** Returns the existing file or folder that a path means, or null. */
    synchronized File find(String path) {
        File file = found.get(path);
        if (file == null) {
            file = search(path);
            found.put(path, file);
        }
        return file;
    }

    private File search(String path) {
        String here = new File("").getAbsolutePath() + File.separator;
        List<String> parts = parts(path.startsWith(here) ? path.substring(here.length()) : path);
        // Projects keep their levels in many places, and those that are given must be used.
        for (int skipped = 0; skipped < parts.size(); skipped++) {
            File file = given.get(String.join("/", parts.subList(skipped, parts.size())));
            if (file != null) {
                return file;
            }
        }
        return parts.isEmpty() ? null : findOwn(path, parts);
    }

    private static File findOwn(String path, List<String> parts) {
        if (new File(path).exists()) {
            return new File(path);
        }
        // The path may begin with folders that only its author's machine has.
        for (int skipped = 0; skipped < parts.size(); skipped++) {
            boolean isBareName = skipped > 0 && skipped == parts.size() - 1;
            if (isBareName && !path.matches("([A-Za-z]:)?[/\\\\].*")) {
                break;
            }
            for (String root : ROOTS) {
                File file = new File(root);
                for (String part : parts.subList(skipped, parts.size())) {
                    file = file == null ? null : child(file, part);
                }
                if (file != null) {
                    return file;
                }
            }
        }
        return null;
    }

    /** Finds a folder's entry whatever its letter case, as Windows and macOS do. */
    private static File child(File folder, String name) {
        File exact = new File(folder, name);
        if (exact.exists()) {
            return exact;
        }
        for (File entry : list(folder)) {
            if (entry.getName().equalsIgnoreCase(name)) {
                return entry;
            }
        }
        return null;
    }

    static File[] list(File folder) {
        File[] entries = folder.listFiles();
        if (entries == null) {
            return new File[0];
        }
        Arrays.sort(entries);
        return entries;
    }

    static List<String> parts(String path) {
        Deque<String> parts = new ArrayDeque<>();
        for (String part : path.replace('\\', '/').split("/")) {
            if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
                parts.removeLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        return Arrays.asList(parts.toArray(new String[0]));
    }

    private static void delete(File file) {
        if (!Files.isSymbolicLink(file.toPath())) {
            for (File entry : list(file)) {
                delete(entry);
            }
        }
        file.delete();
    }
}
