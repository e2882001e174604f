#include "symbol/elf_file.h"

#include <dlfcn.h>
#include <gelf.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

#define FUNCTIONS(X)        \
    X(elf_version)          \
    X(elf_begin)            \
    X(elf_end)              \
    X(elf_getphdrnum)       \
    X(elf_getshdrstrndx)    \
    X(elf_nextscn)          \
    X(elf_getdata)          \
    X(elf_getdata_rawchunk) \
    X(elf_strptr)           \
    X(gelf_getehdr)         \
    X(gelf_getphdr)         \
    X(gelf_getshdr)         \
    X(gelf_getversym)       \
    X(gelf_getsym)          \
    X(gelf_getnote)

static struct {
    bool has_tried, is_loaded;
#define POINTER(name) __typeof__(name) *(name);
    FUNCTIONS(POINTER)
} libelf;

static bool load_libelf(void)
{
    if (libelf.has_tried)
        return libelf.is_loaded;
    libelf.has_tried = true;
    void *library = dlopen("libelf.so.1", RTLD_LAZY | RTLD_LOCAL);
    bool bound = library != NULL;
#define BIND(name) bound = bound && (*(void **)&libelf.name = dlsym(library, #name));
    FUNCTIONS(BIND)
    libelf.is_loaded = bound && libelf.elf_version(EV_CURRENT) != EV_NONE;
    return libelf.is_loaded;
}

struct reader {
    struct arena *arena;
    Elf *elf;
    GElf_Ehdr header;
    enum elf_symbols wanted;
    struct elf_file *file;
};

static void read_build_id(const struct reader *self, Elf_Data *data)
{
    GElf_Nhdr note;
    size_t name = 0;
    size_t id = 0;
    for (size_t at = 0; data && (at = libelf.gelf_getnote(data, at, &note, &name, &id)) > 0;) {
        const unsigned char *bytes = data->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz > 0 &&
            note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            self->file->build_id = text_hex(self->arena, bytes + id, note.n_descsz);
    }
}

static bool read_segments(const struct reader *self)
{
    size_t count = 0;
    if (libelf.elf_getphdrnum(self->elf, &count) != 0 || count > UINT16_MAX)
        return false;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!libelf.gelf_getphdr(self->elf, (int)i, &header))
            return false;
        self->file->has_interpreter |= header.p_type == PT_INTERP;
        /* The kernel finds the build id here, also in a file that has lost its sections. */
        if (header.p_type == PT_NOTE)
            read_build_id(self, libelf.elf_getdata_rawchunk(
                                    self->elf, (int64_t)header.p_offset, header.p_filesz,
                                    header.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
        if (header.p_type != PT_LOAD)
            continue;
        if (powerof2(header.p_align))
            self->file->alignment = MAX(self->file->alignment, header.p_align);
        APPEND(self->arena, self->file->segments,
               (struct segment){header.p_offset, header.p_memsz, header.p_vaddr,
                                (header.p_flags & PF_X) != 0});
    }
    return self->file->segments.count > 0;
}

static void read_debug_link(const struct reader *self, Elf_Scn *section)
{
    const Elf_Data *data = libelf.elf_getdata(section, NULL);
    if (data && data->d_buf)
        self->file->debug_link =
            arena_slice(self->arena, data->d_buf, strnlen(data->d_buf, data->d_size));
}

static enum symbol_binding binding_of(const GElf_Sym *entry)
{
    if (GELF_ST_BIND(entry->st_info) == STB_WEAK)
        return SYMBOL_WEAK;
    return GELF_ST_BIND(entry->st_info) == STB_LOCAL ? SYMBOL_LOCAL : SYMBOL_GLOBAL;
}

/* A symbol that claims bytes outside the loaded segments is damaged, and would name the wrong code.
 */
static bool is_loaded(const struct reader *self, const GElf_Sym *entry, bool is_code)
{
    EACH (segment, self->file->segments) {
        const uint64_t into = entry->st_value - segment->address;
        if (into < segment->size && entry->st_size <= segment->size - into)
            return segment->is_executable || !is_code;
    }
    return false;
}

/* Returns NULL for an entry that is not wanted. */
static symbol_table *table_for(const struct reader *self, const GElf_Sym *entry)
{
    const int type = GELF_ST_TYPE(entry->st_info);
    if (entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS || entry->st_size == 0)
        return NULL;
    if (type == STT_OBJECT && self->wanted == ELF_FUNCTIONS_AND_VARIABLES)
        return is_loaded(self, entry, false) ? &self->file->variables : NULL;
    /* A function in assembly often has a size and no type. */
    if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE)
        return is_loaded(self, entry, true) ? &self->file->functions : NULL;
    return NULL;
}

/* .symtab marks a retired version with a single '@', and .dynsym with a bit in versions. */
static bool is_retired(const char *suffix, Elf_Data *versions, int index)
{
    enum { HIDDEN_VERSION = 0x8000 };
    GElf_Versym version = 0;
    if (versions && libelf.gelf_getversym(versions, index, &version))
        return (version & HIDDEN_VERSION) != 0;
    return suffix[0] == '@' && suffix[1] != '@';
}

/* No compiler writes such a name, and the names beside it may have been cut short. */
static bool is_overwritten(const char *name)
{
    enum { LARGEST_UTF8_BYTE = 0xf4 };
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at == '\n' || *at > LARGEST_UTF8_BYTE)
            return true;
    return !*name;
}

/* A weak one is left out, as a static program has some that are never resolved. */
static void add_import(const struct reader *self, const char *name, const GElf_Sym *entry)
{
    if (name && binding_of(entry) == SYMBOL_GLOBAL)
        APPEND(self->arena, self->file->imports,
               arena_slice(self->arena, name, strcspn(name, "@")));
}

static bool read_symbols(const struct reader *self, Elf_Scn *section, Elf_Data *versions)
{
    GElf_Shdr header;
    Elf_Data *data = libelf.elf_getdata(section, NULL);
    if (!data || !libelf.gelf_getshdr(section, &header))
        return false;
    GElf_Sym entry;
    for (int i = 1; i < INT_MAX && libelf.gelf_getsym(data, i, &entry); i++) {
        if (self->wanted == ELF_FUNCTIONS_AND_IMPORTS && entry.st_shndx == SHN_UNDEF)
            add_import(self, libelf.elf_strptr(self->elf, header.sh_link, entry.st_name), &entry);
        symbol_table *table = table_for(self, &entry);
        if (!table)
            continue;
        const char *name = libelf.elf_strptr(self->elf, header.sh_link, entry.st_name);
        if (!name || (entry.st_name != 0 && is_overwritten(name)))
            return false;
        /* In .symtab, a name ends in its version, as in memcpy@@GLIBC_2.14. */
        const size_t length = strcspn(name, "@");
        if (length == 0)
            continue;
        struct symbol symbol = {entry.st_value, entry.st_size,
                                arena_slice(self->arena, name, length), binding_of(&entry),
                                .is_resolver = GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC};
        if (is_retired(name + length, versions, i))
            symbol.binding = SYMBOL_RETIRED;
        APPEND_IN_PLACE(self->arena, *table, symbol);
    }
    return true;
}

static void note_section(const struct reader *self, Elf_Scn *section, const GElf_Shdr *header,
                         const char *name)
{
    if (header->sh_type == SHT_NOTE)
        read_build_id(self, libelf.elf_getdata(section, NULL));
    else if (strcmp(name, ".gnu_debuglink") == 0)
        read_debug_link(self, section);
    else if (strcmp(name, ".rodata") == 0)
        self->file->rodata =
            (struct segment){header->sh_offset, header->sh_size, header->sh_addr, false};
    else if (strcmp(name, ".go.buildinfo") == 0)
        self->file->is_go = true;
    else if (strncmp(name, ".plt", strlen(".plt")) == 0 && (header->sh_flags & SHF_EXECINSTR))
        APPEND_IN_PLACE(self->arena, self->file->functions,
                        (struct symbol){header->sh_addr, header->sh_size, .name = PLT_STUBS_NAME});
}

static bool read_sections(const struct reader *self)
{
    size_t names = 0;
    if (libelf.elf_getshdrstrndx(self->elf, &names) != 0)
        return false;
    Elf_Scn *symbols = NULL;
    Elf_Data *versions = NULL;
    for (Elf_Scn *section = NULL; (section = libelf.elf_nextscn(self->elf, section));) {
        GElf_Shdr header;
        if (!libelf.gelf_getshdr(section, &header))
            return false;
        const char *name = libelf.elf_strptr(self->elf, names, header.sh_name);
        note_section(self, section, &header, name ? name : "");
        if (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !symbols))
            symbols = section;
        if (header.sh_type == SHT_GNU_versym)
            versions = libelf.elf_getdata(section, NULL);
        self->file->has_symtab |= header.sh_type == SHT_SYMTAB;
    }
    return !symbols || self->wanted == ELF_NO_SYMBOLS ||
           read_symbols(self, symbols, self->file->has_symtab ? NULL : versions);
}

const char *elf_file_read(struct arena *arena, int fd, enum elf_symbols wanted,
                          struct elf_file *file)
{
    *file = (struct elf_file){0};
    if (!load_libelf())
        return "can't be read without libelf (libelf.so.1), which is not installed";
    /* If libelf mapped the file, truncating it would kill this process with SIGBUS. */
    struct reader self = {arena, libelf.elf_begin(fd, ELF_C_READ, NULL), .wanted = wanted,
                          .file = file};
    const char *problem = NULL;
    if (!self.elf || !libelf.gelf_getehdr(self.elf, &self.header))
        problem = "is not an ELF file";
    else if (!read_segments(&self) || !read_sections(&self))
        problem = "is damaged";
    libelf.elf_end(self.elf);
    if (problem) {
        *file = (struct elf_file){0};
        return problem;
    }
    file->machine = self.header.e_machine;
    file->is_64_bit = self.header.e_ident[EI_CLASS] == ELFCLASS64;
    file->is_position_independent = self.header.e_type == ET_DYN;
    symbol_table_sort(&file->functions);
    symbol_table_sort(&file->variables);
    return NULL;
}
