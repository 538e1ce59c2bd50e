package labcade;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles the author's sources in memory, so that an IDE's own classes are left alone. */
final class Recompiler extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private final Map<String, ByteArrayOutputStream> classes = new HashMap<>();

    private Recompiler(StandardJavaFileManager files) {
        super(files);
    }

    /** Returns a loader of the new classes, which shares the kit's with the running program. */
    static ClassLoader compile(Source source, Collection<Path> sources) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        Path kit = Source.origin(Game.class);
        boolean isKitCompiled = kit != null && !kit.toString().endsWith(".java");
        String classPath = System.getProperty("java.class.path");
        classPath += isKitCompiled ? File.pathSeparator + kit : "";
        String root = source.root.toString();
        List<String> options = new ArrayList<>(List.of("-g", "-proc:none", "-nowarn"));
        options.addAll(List.of("-Xmaxerrs", "3", "-classpath", classPath));
        // The kit's sources may be beside the author's, and are slow to compile.
        options.addAll(List.of("-sourcepath", isKitCompiled ? "" : root));
        List<JavaFileObject> units = new ArrayList<>();
        sources.forEach(file -> units.add(unit(file)));
        try (Recompiler files = new Recompiler(compiler.getStandardFileManager(null, null, null))) {
            StringWriter errors = new StringWriter();
            if (!compiler.getTask(errors, files, null, options, null, units).call()) {
                String text = errors.toString().replace(root + File.separator, "").strip();
                throw new Mistake("It does not compile.\n" + text);
            }
            return files.loader(source.type.getClassLoader());
        }
    }

    /** Reads a source however an editor saved it. The compiler itself refuses a byte order mark. */
    private static JavaFileObject unit(Path file) {
        return new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public String getName() {
                return file.toString();
            }

            @Override
            public CharSequence getCharContent(boolean ignoresErrors) {
                return Source.read(file);
            }
        };
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
            Location place, String name, JavaFileObject.Kind kind, FileObject beside) {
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
