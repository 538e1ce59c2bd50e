package labcade.processing;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A class file's constants, which are read and changed in place, and may be added to. */
final class ConstantPool {
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;
    private static final int NAME_AND_TYPE = 12;
    /** The size of each kind of constant, by its tag. */
    private static final int[] SIZES = {
        0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
    };

    private static final int COUNT_OFFSET = 8;

    /** The offset of what follows the pool. */
    final int end;

    private final ByteBuffer file;
    private final int[] offsets;
    private final ByteArrayOutputStream addedBytes = new ByteArrayOutputStream();
    private final DataOutputStream added = new DataOutputStream(addedBytes);
    private int count;

    ConstantPool(ByteBuffer file) {
        this.file = file;
        count = file.getChar(COUNT_OFFSET);
        offsets = new int[count];
        int at = COUNT_OFFSET + 2;
        for (int index = 1; index < count; index++) {
            offsets[index] = at;
            int tag = file.get(at);
            at += SIZES[tag] + (tag == UTF8 ? file.getChar(at + 1) : 0);
            if (tag == LONG || tag == DOUBLE) {
                index++;
            }
        }
        end = at;
    }

    /** Returns the number of constants that the file came with. */
    int size() {
        return offsets.length;
    }

    boolean isMethod(int index) {
        int tag = offsets[index] == 0 ? 0 : file.get(offsets[index]);
        return tag == METHOD || tag == INTERFACE_METHOD;
    }

    String text(int index) throws IOException {
        int at = offsets[index] + 1;
        return new DataInputStream(new ByteArrayInputStream(file.array(), at, end - at)).readUTF();
    }

    String className(int index) throws IOException {
        return text(first(index));
    }

    String methodOwner(int index) throws IOException {
        return className(first(index));
    }

    String methodName(int index) throws IOException {
        return text(first(second(index)));
    }

    String methodDescriptor(int index) throws IOException {
        return text(second(second(index)));
    }

    /** Points a method's constant at the method of the same name in another class. */
    void redirect(int index, String owner, String descriptor) throws IOException {
        int name = first(second(index));
        int type = addText(descriptor);
        added.writeByte(NAME_AND_TYPE);
        added.writeShort(name);
        added.writeShort(type);
        int at = offsets[index];
        file.put(at, (byte) METHOD).putChar(at + 3, (char) count++);
        file.putChar(at + 1, addClass(owner));
    }

    char addClass(String name) throws IOException {
        int text = addText(name);
        added.writeByte(CLASS);
        added.writeShort(text);
        return (char) count++;
    }

    /** Returns the whole class file, with the added constants. */
    byte[] classFile() {
        file.putChar(COUNT_OFFSET, (char) count);
        return ByteBuffer.allocate(file.capacity() + addedBytes.size())
                .put(file.array(), 0, end)
                .put(addedBytes.toByteArray())
                .put(file.array(), end, file.capacity() - end)
                .array();
    }

    private int addText(String text) throws IOException {
        added.writeByte(UTF8);
        added.writeUTF(text);
        return count++;
    }

    private int first(int index) {
        return file.getChar(offsets[index] + 1);
    }

    private int second(int index) {
        return file.getChar(offsets[index] + 3);
    }
}
