package labcade.processing;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;

/**
 * Applies the {@link Redirections} to a class file. No instruction changes its length, so jumps
 * and stack maps stay valid, and no bytecode library is needed.
 */
final class ClassRewriter {
    private static final int IINC = 0x84;
    private static final int TABLESWITCH = 0xaa;
    private static final int LOOKUPSWITCH = 0xab;
    private static final int INVOKEVIRTUAL = 0xb6;
    private static final int INVOKESTATIC = 0xb8;
    private static final int NEW = 0xbb;
    private static final int WIDE = 0xc4;
    /** The length of each instruction, by its opcode, or 0 where it varies. */
    private static final String LENGTHS =
            "11111111111111112323322222111111"
                    + "11111111111111111111112222211111"
                    + "11111111111111111111111111111111"
                    + "11111111111111111111111111111111"
                    + "11113111111111111111111113333333"
                    + "33333333320011111133333335532311"
                    + "3311043355";

    private final ByteBuffer file;
    private final ConstantPool pool;
    /** The classes that are made here by a constructor which their substitute lacks. */
    private final Set<String> kept = new HashSet<>();

    private final BitSet madeStatic = new BitSet();

    private ClassRewriter(byte[] bytes) {
        file = ByteBuffer.wrap(bytes);
        pool = new ConstantPool(file);
    }

    static byte[] rewrite(byte[] bytes) throws IOException {
        ClassRewriter rewriter = new ClassRewriter(bytes);
        rewriter.findKeptClasses();
        rewriter.redirectMethods();
        rewriter.rewriteMembers();
        return rewriter.pool.classFile();
    }

    private void findKeptClasses() throws IOException {
        for (int index = 1; index < pool.size(); index++) {
            if (pool.isMethod(index) && pool.methodName(index).equals("<init>")) {
                String owner = pool.methodOwner(index);
                if (subclass(owner) != null
                        && !Redirections.subclassHasConstructor(
                                owner, pool.methodDescriptor(index))) {
                    kept.add(owner);
                }
            }
        }
    }

    private void redirectMethods() throws IOException {
        for (int index = 1; index < pool.size(); index++) {
            if (!pool.isMethod(index)) {
                continue;
            }
            String owner = pool.methodOwner(index);
            String name = pool.methodName(index);
            String type = pool.methodDescriptor(index);
            String target =
                    name.equals("<init>") ? subclass(owner) : Redirections.owner(owner, name, type);
            if (target == null) {
                type = "(L" + owner + ";" + type.substring(1);
                target = Redirections.owner(owner, name, type);
                madeStatic.set(index, target != null);
            }
            if (target != null) {
                pool.redirect(index, target, type);
            }
        }
    }

    private void rewriteMembers() throws IOException {
        substituteClassAt(pool.end + 4);
        int interfaces = pool.end + 6;
        int at = interfaces + 2 + 2 * file.getChar(interfaces);
        // The fields and then the methods are two tables of one form.
        for (int table = 0; table < 2; table++) {
            int members = file.getChar(at);
            at += 2;
            for (int member = 0; member < members; member++) {
                int attributes = file.getChar(at + 6);
                at += 8;
                for (int attribute = 0; attribute < attributes; attribute++) {
                    if (pool.text(file.getChar(at)).equals("Code")) {
                        rewriteCode(at + 14, file.getInt(at + 10));
                    }
                    at += 6 + file.getInt(at + 2);
                }
            }
        }
    }

    private void rewriteCode(int start, int length) throws IOException {
        for (int at = start; at < start + length; at = nextInstruction(start, at)) {
            if (opcode(at) == NEW) {
                substituteClassAt(at + 1);
            } else if (opcode(at) == INVOKEVIRTUAL && madeStatic.get(file.getChar(at + 1))) {
                file.put(at, (byte) INVOKESTATIC);
            }
        }
    }

    private int nextInstruction(int start, int at) {
        // A switch's operands begin at a multiple of four.
        int operands = start + ((at - start + 4) & ~3);
        switch (opcode(at)) {
            case TABLESWITCH:
                return operands + 16 + 4 * (file.getInt(operands + 8) - file.getInt(operands + 4));
            case LOOKUPSWITCH:
                return operands + 8 + 8 * file.getInt(operands + 4);
            case WIDE:
                return at + (opcode(at + 1) == IINC ? 6 : 4);
            default:
                return at + LENGTHS.charAt(opcode(at)) - '0';
        }
    }

    private void substituteClassAt(int at) throws IOException {
        String substitute = subclass(pool.className(file.getChar(at)));
        if (substitute != null) {
            file.putChar(at, pool.addClass(substitute));
        }
    }

    private String subclass(String original) {
        return kept.contains(original) ? null : Redirections.subclass(original);
    }

    private int opcode(int at) {
        return file.get(at) & 0xff;
    }
}
