package labcade.processing;

import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.CodeSource;
import java.security.SecureClassLoader;
import java.security.cert.Certificate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads a sketch's classes afresh, so that no static field outlives a start. They are those on the
 * class path that are not in a jar.
 */
final class SketchLoader extends SecureClassLoader {
    private static final Map<String, byte[]> REWRITTEN = new ConcurrentHashMap<>();
    private static final byte[] NOT_THE_SKETCHS = {};

    private final Folder folder;

    SketchLoader(Folder folder) {
        super(SketchLoader.class.getClassLoader());
        this.folder = folder;
    }

    static boolean isSketchClass(String name) {
        return REWRITTEN.getOrDefault(name, NOT_THE_SKETCHS) != NOT_THE_SKETCHS;
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
            throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try {
            byte[] code = REWRITTEN.get(name);
            if (code == null) {
                code = read(name);
                REWRITTEN.put(name, code);
            }
            if (code == NOT_THE_SKETCHS) {
                return super.loadClass(name, resolve);
            }
            // Some sketches find their folder from where Gradle puts their classes.
            URL here = new File("build/classes/java/main").getAbsoluteFile().toURI().toURL();
            CodeSource source = new CodeSource(here, (Certificate[]) null);
            return defineClass(name, code, 0, code.length, source);
        } catch (IOException | URISyntaxException problem) {
            throw new ClassNotFoundException(name, problem);
        }
    }

    private byte[] read(String name) throws IOException, URISyntaxException {
        boolean isShared = name.startsWith("java.") || name.startsWith("labcade.processing.");
        URL url = isShared ? null : getParent().getResource(name.replace('.', '/') + ".class");
        if (url == null || !url.getProtocol().equals("file")) {
            return NOT_THE_SKETCHS;
        }
        return ClassRewriter.rewrite(Files.readAllBytes(Paths.get(url.toURI())));
    }

    @Override
    public URL getResource(String name) {
        File file = folder.find(name);
        try {
            return file == null ? super.getResource(name) : file.toURI().normalize().toURL();
        } catch (MalformedURLException problem) {
            return null;
        }
    }
}
