#include "views.h"

Layout layout_of(const MTestType *type, bool big_endian)
{
    const bool reversed = big_endian && *(const char *)&(const int){1};
    Layout layout = {MTest_Zeroed((size_t)type->size + 1, sizeof(MPI_Aint)), 0, type->extent};
    for (const MTestEntry *entry = type->map; entry < type->map + type->entries; entry++)
        for (int i = 0; i < entry->basic->parts; i++) {
            const MTestPart part = entry->basic->part[i];
            for (size_t byte = 0; byte < part.size; byte++)
                layout.offsets[layout.size++] =
                    entry->offset +
                    (MPI_Aint)(part.offset + (reversed ? part.size - 1 - byte : byte));
        }
    return layout;
}

MPI_Offset offset_in(const Layout *layout, MPI_Offset index)
{
    return index / layout->size * layout->extent + layout->offsets[index % layout->size];
}

View make_view(MPI_Offset disp, MTestType *etype, MTestType *filetype)
{
    return (View){disp, etype, filetype, layout_of(filetype, false)};
}

View plain_view(MPI_Offset disp, MPI_Datatype etype)
{
    return make_view(disp, named(etype), named(etype));
}

void free_view(View *view)
{
    MTest_FreeType(view->etype);
    MTest_FreeType(view->filetype);
    free(view->layout.offsets);
}

bool set_view(const File *file, const View *view, const char *datarep)
{
    MPI_Datatype etype = MTest_CommitType(view->etype), filetype = MTest_CommitType(view->filetype);
    int set = CHECK_SUCCESS(
        MPI_File_set_view(file->handle, view->disp, etype, filetype, datarep, MPI_INFO_NULL),
        "MPI-5.0 14.3, 14.5: a valid view can be set, in any of the three representations");
    MTest_ReleaseType(view->etype, &etype);
    MTest_ReleaseType(view->filetype, &filetype);
    MTEST_CALL(MPI_Allreduce(MPI_IN_PLACE, &set, 1, MPI_INT, MPI_MIN, file->comm));
    return set;
}

MPI_Offset byte_position(const View *view, MPI_Offset offset, MPI_Offset index)
{
    return view->disp + offset_in(&view->layout, offset * view->etype->size + index);
}

MPI_Offset end_of_file(const View *view, MPI_Offset size)
{
    MPI_Offset offset = 0;
    while (byte_position(view, offset, 0) < size)
        offset++;
    return offset;
}

MTestType *named(MPI_Datatype handle)
{
    return MTest_NamedType(MTest_Basic(handle));
}

MTestType *contiguous(int count, MTestType *inner)
{
    return MTest_Type((MTestRecipe){MTEST_CONTIGUOUS, .count = count, .inner = {inner}});
}

MTestType *vector(int count, int length, int stride, MTestType *inner)
{
    return MTest_Type((MTestRecipe){MTEST_VECTOR, .count = count, .length = length,
                                    .stride = stride, .inner = {inner}});
}

MTestType *block(int length, int start, MTestType *inner)
{
    return MTest_Type((MTestRecipe){MTEST_INDEXED, .count = 1, .lengths = {length},
                                    .displacements = {start}, .inner = {inner}});
}

MTestType *resized(MPI_Aint lb, MPI_Aint extent, MTestType *inner)
{
    return MTest_Type((MTestRecipe){MTEST_RESIZED, .lb = lb, .extent = extent, .inner = {inner}});
}

MTestType *subarray(int size, int length, int start, MTestType *inner)
{
    return MTest_Type((MTestRecipe){MTEST_SUBARRAY, .count = 1, .sizes = {size},
                                    .subsizes = {length}, .starts = {start}, .inner = {inner}});
}

MTestType *record(MPI_Aint displacement)
{
    return MTest_Type((MTestRecipe){MTEST_STRUCT, .count = 2, .lengths = {1, 1},
                                    .displacements = {0, displacement},
                                    .inner = {named(MPI_SHORT), named(MPI_INT)}});
}
