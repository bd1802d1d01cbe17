int mock_answer(void);

int mock_answer(void)
{
    return 42;
}
