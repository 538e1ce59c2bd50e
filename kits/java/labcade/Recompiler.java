package labcade;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles the author's sources in memory, so that an IDE's own classes are left alone. */
final class Recompiler extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private final Map<String, ByteArrayOutputStream> classes = new HashMap<>();
    private final boolean isKitCompiled;

    private Recompiler(StandardJavaFileManager files, boolean isKitCompiled) {
        super(files);
        this.isKitCompiled = isKitCompiled;
    }

    /** Returns a loader of the new classes, which shares the kit's with the running program. */
    static ClassLoader compile(Source source, Collection<Path> tops) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        Path kit = Source.origin(Game.class);
        boolean isKitCompiled = kit != null && !kit.toString().endsWith(".java");
        String classPath = System.getProperty("java.class.path");
        classPath += isKitCompiled ? File.pathSeparator + kit : "";
        String root = source.root.toString();
        List<String> options =
                List.of(
                        "-g", "-proc:none", "-nowarn", "-Xprefer:source", "-Xmaxerrs", "3",
                        "-sourcepath", root, "-classpath", classPath);
        StandardJavaFileManager standard = compiler.getStandardFileManager(null, null, UTF_8);
        try (Recompiler files = new Recompiler(standard, isKitCompiled)) {
            StringWriter errors = new StringWriter();
            var units = standard.getJavaFileObjects(tops.toArray(new Path[0]));
            if (!compiler.getTask(errors, files, null, options, null, units).call()) {
                String text = errors.toString().replace(root + File.separator, "").strip();
                throw new Mistake("It does not compile.\n" + text);
            }
            return files.loader(source.type.getClassLoader());
        }
    }

    /** Hides the kit's sources, which may be beside the author's and are slow to compile. */
    @Override
    public Iterable<JavaFileObject> list(
            JavaFileManager.Location place, String name, Set<JavaFileObject.Kind> kinds, boolean deep)
            throws IOException {
        boolean isKit = place == StandardLocation.SOURCE_PATH && name.equals("labcade");
        return isKit && isKitCompiled ? List.of() : super.list(place, name, kinds, deep);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
            JavaFileManager.Location place, String name, JavaFileObject.Kind kind, FileObject beside) {
        return new SimpleJavaFileObject(URI.create("memory:///" + name), kind) {
            @Override
            public OutputStream openOutputStream() {
                return classes.computeIfAbsent(name, unused -> new ByteArrayOutputStream());
            }
        };
    }

    private ClassLoader loader(ClassLoader running) {
        return new ClassLoader(running) {
            @Override
            protected synchronized Class<?> loadClass(String name, boolean resolve)
                    throws ClassNotFoundException {
                if (!classes.containsKey(name) || name.startsWith("labcade.")) {
                    return super.loadClass(name, resolve);
                }
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) {
                    return loaded;
                }
                byte[] bytes = classes.get(name).toByteArray();
                return defineClass(name, bytes, 0, bytes.length, null);
            }
        };
    }
}
