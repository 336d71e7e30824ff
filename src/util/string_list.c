#include "src/util/string_list.h"

#include <stdlib.h>
#include <string.h>

void bf_strings_add(struct bf_strings *strings, const char *item)
{
	strings->items =
		bf_reserve(strings->items, &strings->capacity, strings->count + 1, sizeof(item));
	strings->items[strings->count++] = item;
}

bool bf_strings_contain(const struct bf_strings *strings, const char *item)
{
	for (size_t i = 0; i < strings->count; i++)
		if (!strcmp(strings->items[i], item))
			return true;
	return false;
}

void bf_strings_free(struct bf_strings *strings)
{
	free(strings->items);
	*strings = (struct bf_strings){ 0 };
}

void bf_texts_add(struct bf_texts *texts, char *text)
{
	texts->items =
		bf_reserve(texts->items, &texts->capacity, texts->count + 1, sizeof(*texts->items));
	texts->items[texts->count++] = text;
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void bf_texts_sort(struct bf_texts *texts)
{
	if (texts->count)
		qsort(texts->items, texts->count, sizeof(*texts->items), compare_texts);
}

void bf_texts_free(struct bf_texts *texts)
{
	for (size_t i = 0; i < texts->count; i++)
		free(texts->items[i]);
	free(texts->items);
	*texts = (struct bf_texts){ 0 };
}
